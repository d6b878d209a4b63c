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
inline constexpr Option kEncoding{
    .name = "encoding",
    .value_name = "NAME",
    .help = "Read text in this encoding, such as windows-1252. The default is UTF-8."};
inline constexpr Option kDecimalMark{
    .name = "decimal-mark",
    .type = OptionType::kChoice,
    .value_name = "point|comma",
    .help = "Read numbers as 1,234.5 or as 1.234,5, where the content does not tell."};
inline constexpr Option kDateOrder{
    .name = "date-order",
    .type = OptionType::kChoice,
    .value_name = "dmy|mdy",
    .help = "Read 03/04/2024 with the day or the month first, where the content does not tell."};
inline constexpr Option kOutDelimiter{
    .name = "out-delimiter",
    .value_name = "CHARACTER",
    .help =
        "Separate values with this character, or with `tab`. The default is a comma, or for "
        "tsv a tab."};
inline constexpr Option kOutDefuseFormulas{
    .name = "out-defuse-formulas",
    .type = OptionType::kFlag,
    .help = "Put an apostrophe before text that a spreadsheet would run as a formula."};

/// The character of kDelimiter or kOutDelimiter, if it was given.
Result<std::optional<char>> DelimiterOf(const Option& option, const Options& options);

}  // namespace rowferry::csv
