#pragma once

#include <optional>

#include "core/options.h"

namespace rowferry::csv {

inline constexpr Option kDelimiter{
    .name = "delimiter",
    .value_name = "CHARACTER",
    .help = "Split rows at this character, or at `tab`. By default the content tells which."};
inline constexpr Option kQuoting{
    .name = "quoting",
    .type = OptionType::kFlag,
    .default_value = "true",
    .help = "Let double quotes enclose values. Without it they are text like any other."};

/// The character that an option such as kDelimiter names, if it was given.
Result<std::optional<char>> DelimiterOf(const Option& option, const Options& options);

}  // namespace rowferry::csv
