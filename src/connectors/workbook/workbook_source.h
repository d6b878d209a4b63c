#pragma once

#include "connectors/connector.h"

namespace rowferry {

/// One sheet of each workbook, as one table. A sheet is a split.
Result<std::unique_ptr<Source>> MakeWorkbookSource(SourceArguments arguments, Context& context);

}  // namespace rowferry
