#pragma once

#include "connectors/connector.h"

namespace rowferry::elasticsearch {

Result<std::unique_ptr<Source>> MakeSource(SourceArguments arguments, Context& context);

}  // namespace rowferry::elasticsearch
