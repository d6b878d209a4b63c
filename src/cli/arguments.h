#pragma once

#include <span>
#include <string>

#include "cli/command.h"

namespace rowferry::cli {

/// Takes apart what follows a command's name. The engine checks the values of its own options.
Result<Call> ParseArguments(const Command& command, std::span<const std::string> arguments);

/// "-n" for --limit; empty for most options.
std::string_view ShortFlag(const Option& option);

}  // namespace rowferry::cli
