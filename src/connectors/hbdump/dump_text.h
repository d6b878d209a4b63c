#pragma once

#include <string>
#include <string_view>

#include "core/error.h"

namespace rowferry::hbdump {

/// Appends the bytes that a JSON string of a dump stands for. `raw` is what is between its quotes.
/// Characters beyond ASCII become UTF-8 or, with `latin1`, one byte each as in hbtools.
Status DecodeString(std::string_view raw, bool latin1, std::string& out);

/// Whether `text` is a JSON number, true or false.
bool IsLiteral(std::string_view text);

}  // namespace rowferry::hbdump
