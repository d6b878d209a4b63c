#pragma once

#include <string>
#include <string_view>

#include "cli/command.h"

namespace rowferry::cli {

/// The first screen: commands, examples and topics.
std::string Overview();

/// Leaves the options of single formats to their topics.
std::string CommandHelp(const Command& command);

/// On a command, a format, a store or "options". "--markdown" gives the text of docs/options.md.
Result<std::string> HelpOn(std::string_view topic);

}  // namespace rowferry::cli
