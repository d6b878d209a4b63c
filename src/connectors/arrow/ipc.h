#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "connectors/connector.h"

namespace rowferry {

/// Starts and ends the file form. The stream form has no signature.
inline constexpr std::string_view kIpcFileMagic = "ARROW1";

Result<std::unique_ptr<Source>> MakeIpcSource(SourceArguments arguments, Context& context);
Result<std::unique_ptr<Sink>> MakeIpcSink(const std::string& location, Context& context);

}  // namespace rowferry
