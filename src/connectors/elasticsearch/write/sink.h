#pragma once

#include "connectors/connector.h"

namespace rowferry::elasticsearch {

Result<std::unique_ptr<Sink>> MakeSink(const std::string& url, Context& context);

}  // namespace rowferry::elasticsearch
