#pragma once

#include <string>
#include <string_view>

namespace rowferry {

/// With each `quote` inside it doubled, as formulas, types and the items of a list spell a name.
inline std::string InQuotes(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

}  // namespace rowferry
