#include "core/values/date_letters.h"

#include "core/values/scalar_text.h"

namespace rowferry {

std::optional<std::vector<PatternRun>> SplitDatePattern(std::string_view pattern,
                                                        std::string_view signs) {
  std::vector<PatternRun> runs;
  bool in_quotes = false;
  for (size_t i = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (c == '\'' && !pattern.substr(i).starts_with("''")) {
      in_quotes = !in_quotes;
      continue;
    }
    const char letter = !in_quotes && (IsLetter(c) || signs.contains(c)) ? c : '\0';
    if (runs.empty() || runs.back().letter != letter || signs.contains(letter)) {
      runs.push_back({.letter = letter});
    }
    ++runs.back().count;
    if (letter == '\0') runs.back().literal += c;
    if (c == '\'') ++i;
  }
  if (in_quotes) return std::nullopt;
  return runs;
}

std::optional<int32_t> TakeUtcOffset(std::string_view& text) {
  if (text.starts_with('Z') || text.starts_with('z')) {
    text.remove_prefix(1);
    return 0;
  }
  if (text.empty()) return std::nullopt;
  const std::string_view offset = text.substr(0, text.find_first_not_of("0123456789:", 1));
  const std::optional<int32_t> seconds = ReadUtcOffset(offset);
  if (seconds) text.remove_prefix(offset.size());
  return seconds;
}

}  // namespace rowferry
