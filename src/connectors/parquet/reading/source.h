#pragma once

#include <memory>

#include "connectors/connector.h"

namespace rowferry {

Result<std::unique_ptr<Source>> MakeParquetSource(SourceArguments arguments, Context& context);

}  // namespace rowferry
