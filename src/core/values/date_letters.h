#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What all readers of Java's date patterns have in common.

namespace rowferry {

/// A run of one letter, or else literal text.
struct PatternRun {
  char letter = '\0';
  size_t count = 0;
  std::string literal;  ///< Without its quotes.
};

/// Each of `signs` counts as a letter that never forms a run. Nothing if a quote is never closed.
std::optional<std::vector<PatternRun>> SplitDatePattern(std::string_view pattern,
                                                        std::string_view signs = "");

/// Takes the zone of an ISO 8601 time from the start of `text`: Z, +01, +0130 or +01:30.
std::optional<int32_t> TakeUtcOffset(std::string_view& text);

}  // namespace rowferry
