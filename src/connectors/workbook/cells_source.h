#pragma once

#include "connectors/connector.h"

namespace rowferry {

/// The cells of workbooks, as `rowferry cells` lists them, one in each row. A file is a split.
Result<std::unique_ptr<Source>> MakeCellsSource(SourceArguments arguments, Context& context);

}  // namespace rowferry
