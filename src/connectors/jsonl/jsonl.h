#pragma once

#include "connectors/connector.h"

namespace rowferry::jsonl {

Result<std::unique_ptr<Source>> MakeSource(SourceArguments arguments, Context& context);
Result<std::unique_ptr<Sink>> MakeSink(const std::string& location, Context& context);

}  // namespace rowferry::jsonl
