#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/regex.h"
#include "options/options.h"

namespace rowferry {

/// At most this many separate tables are found on one sheet.
inline constexpr size_t kMaxTables = 1000;

inline constexpr Option kHeaderWith{.name = "header-with",
                                    .type = OptionType::kList,
                                    .value_name = "A,B",
                                    .help =
                                        "Use the first row that contains these column names as the "
                                        "header, even if its position varies from file to file."};
inline constexpr Option kStopAtBlankRow{.name = "stop-at-blank-row",
                                        .type = OptionType::kFlag,
                                        .help = "End the table at its first blank row.",
                                        .filters_rows = true};
inline constexpr Option kTableNumber{
    .name = "table-number",
    .type = OptionType::kInteger,
    .value_name = "N",
    .help = "Which table to read from a sheet that has several. inspect shows their numbers.",
    .min = 1,
    .max = kMaxTables};
inline constexpr Option kHeaderHeight{.name = "header-height",
                                      .type = OptionType::kInteger,
                                      .value_name = "N",
                                      .help =
                                          "The number of rows in the header. They are joined into "
                                          "names such as Sales_Q1. By default merged cells decide.",
                                      .min = 1,
                                      .max = 10};
inline constexpr Option kHeaderPattern{.name = "header-pattern",
                                       .value_name = "REGEX",
                                       .help =
                                           "In each column name, replace matches of this regular "
                                           "expression with --header-replacement."};
inline constexpr Option kHeaderReplacement{
    .name = "header-replacement",
    .value_name = "TEXT",
    .help =
        "The replacement for --header-pattern, in which $1 is the first group. By default matches "
        "are removed."};
inline constexpr Option kSkipFooter{.name = "skip-footer",
                                    .type = OptionType::kInteger,
                                    .value_name = "N",
                                    .help = "Leave out the last N rows that are not empty.",
                                    .max = 10'000};
inline constexpr Option kSkipTotals{
    .name = "skip-totals",
    .type = OptionType::kFlag,
    .help = "Skip total and subtotal rows, which are recognised by their labels and sums.",
    .filters_rows = true};
inline constexpr Option kSkipBadFiles{.name = "skip-bad-files",
                                      .type = OptionType::kFlag,
                                      .help =
                                          "Skip files and sheets that cannot be read or whose "
                                          "columns do not match the others, with a warning.",
                                      .filters_rows = true};

/// Fails if `option` was given together with one of `others`.
Status CheckExcludes(const Options& options, const Option& option, const OptionList& others);

namespace table {

/// What the options say of the header and the end of a table, in any format.
struct Settings {
  static Result<Settings> From(const Options& options);

  size_t table_number = 0;  ///< Is 0 if all cells belong to one table.
  std::vector<std::string> header_names;
  /// The values of --rename, which give `header_names` synonyms.
  std::vector<std::string> renamings;
  size_t header_height = 0;        ///< Is 0 if the height is to be inferred.
  bool insists_on_header = false;  ///< The first row is the header even if it looks like data.
  std::shared_ptr<const Regex> header_pattern;
  std::string header_replacement;
  size_t footer_rows = 0;
  bool skips_totals = false;
  bool stops_at_blank_row = false;
  bool skips_bad_files = false;
};

}  // namespace table
}  // namespace rowferry
