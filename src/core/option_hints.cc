#include "core/option_hints.h"

#include <algorithm>
#include <array>

#include "core/text.h"

namespace rowferry {

std::string MeantOption(std::string_view typed, std::span<const std::string> names) {
  static constexpr auto kOtherWords =
      std::to_array<std::array<std::string_view, 2>>({{"drop", "skip-columns"},
                                                      {"drop-columns", "skip-columns"},
                                                      {"exclude", "skip-columns"},
                                                      {"exclude-columns", "skip-columns"},
                                                      {"select", "columns"},
                                                      {"usecols", "columns"},
                                                      {"filter", "where"},
                                                      {"nrows", "limit"},
                                                      {"dtype", "type"},
                                                      {"sep", "delimiter"},
                                                      {"separator", "delimiter"},
                                                      {"out-sep", "out-delimiter"},
                                                      {"out-separator", "out-delimiter"},
                                                      {"sheet-name", "sheet"},
                                                      {"force", "overwrite"}});
  for (const auto& [word, name] : kOtherWords) {
    if (ToLower(typed) == word && std::ranges::contains(names, name)) return std::string(name);
  }
  return Nearest(typed, names);
}

}  // namespace rowferry
