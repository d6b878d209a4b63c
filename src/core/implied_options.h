#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/options.h"

namespace rowferry {

/// The names of the options that stand for another tool's keys or defaults. Such a configuration
/// serves many jobs, so it is no error if one of them means nothing to this job. Users cannot set
/// it.
inline constexpr Option kImplied{.name = "implied", .type = OptionType::kRepeated};

inline bool IsImplied(const Options& options, std::string_view name) {
  return std::ranges::contains(options.List(kImplied), name);
}

/// The options that the user gave by their own names.
inline std::vector<std::string> ChosenNames(const Options& options) {
  std::vector<std::string> names = options.GivenNames();
  std::erase_if(names, [implied = options.List(kImplied)](const std::string& name) {
    return name == kImplied.name || std::ranges::contains(implied, name);
  });
  return names;
}

}  // namespace rowferry
