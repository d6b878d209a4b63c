#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "options/options.h"
#include "table/options.h"
#include "types/notation.h"
#include "workbook/model/address.h"
#include "workbook/model/opening_settings.h"
#include "workbook/model/shared_strings.h"

namespace rowferry {

inline constexpr Option kSkipHiddenRows{.name = "skip-hidden-rows",
                                        .type = OptionType::kFlag,
                                        .help = "Leave out rows that are hidden or filtered out.",
                                        .filters_rows = true};
inline constexpr Option kSkipStruckRows{
    .name = "skip-struck-rows",
    .type = OptionType::kFlag,
    .help = "Leave out rows in which every value is struck through.",
    .filters_rows = true};
inline constexpr Option kAddLink{
    .name = "add-link",
    .type = OptionType::kList,
    .value_name = "COLUMNS",
    .help = "For each of these columns, add a column NAME_link with the cells' hyperlink targets."};
inline constexpr Option kAddColour{.name = "add-colour",
                                   .type = OptionType::kList,
                                   .value_name = "COLUMNS",
                                   .help =
                                       "For each of these columns, add a column NAME_colour with "
                                       "the cells' fill colours, as #RRGGBB."};
inline constexpr Option kAddIndent{.name = "add-indent",
                                   .type = OptionType::kList,
                                   .value_name = "COLUMNS",
                                   .help =
                                       "For each of these columns, add a column NAME_indent with "
                                       "the cells' indent levels, from 0."};
inline constexpr Option kKeepMixed{
    .name = "keep-mixed",
    .type = OptionType::kFlag,
    .help =
        "In a column that mixes numbers, dates and text, keep each cell's own type. The "
        "destination must be a workbook or accept Arrow unions. By default such a column becomes "
        "text."};
inline constexpr Option kFillMerged{.name = "fill-merged",
                                    .type = OptionType::kFlag,
                                    .help =
                                        "Repeat the value of a merged range in all of its cells. "
                                        "By default only the first cell has it."};
inline constexpr Option kDisplayText{
    .name = "display-text",
    .type = OptionType::kFlag,
    .help = "Read each cell as the text that Excel shows under --locale, not as its stored value."};
inline constexpr Option kKeepLeadingZeros{.name = "keep-leading-zeros",
                                          .type = OptionType::kFlag,
                                          .help =
                                              "Read numbers in a format such as 00000 as the text "
                                              "that Excel shows, and all other cells as usual."};
inline constexpr Option kErrorCells{.name = "error-cells",
                                    .type = OptionType::kChoice,
                                    .value_name = "null|fail|text",
                                    .default_value = "null",
                                    .help =
                                        "What to do with an error cell such as #N/A: read it as "
                                        "null with a warning, fail its row, or read it as text."};

enum class ErrorCells : uint8_t { kNull, kFail, kText };

/// Where in a sheet a table is looked for.
struct TableArea {
  enum class Header : uint8_t {
    kNone,
    kBelowTitle,   ///< The first row that is neither empty nor part of a title.
    kFirstFilled,  ///< The first row that is not empty.
    kFirst,        ///< The first row of the range, which must not be empty.
  };

  size_t sheet = 0;
  CellRange range;  ///< The range's first row takes --skip-rows and --header-row into account.
  Header header = Header::kBelowTitle;
  bool declares_header = false;  ///< An Excel table says that its first row is a header.
  bool has_range = false;        ///< --range is given.
  bool is_default = false;       ///< No option says where the table starts or ends.

  [[nodiscard]] bool has_fixed_columns() const { return range.last.column < kSheetColumns - 1; }
};

/// A column that shows the formatting of another.
struct AddedColumn {
  enum class Kind : uint8_t { kLink, kColour, kIndent };

  Kind kind;
  const Option* option;
  std::string source;  ///< Names the column that is described.
};

class BlockCache;

/// How a sheet becomes a table.
struct TableOptions {
  static Result<TableOptions> From(const Options& options);

  TableArea area;  ///< This area applies to every sheet, unless --table is given.
  table::Settings table;
  bool skips_hidden_rows = false;
  bool skips_struck_rows = false;
  std::vector<AddedColumn> added_columns;
  bool keeps_empty_rows = false;
  bool fills_merged = false;
  bool keeps_mixed = false;
  bool reads_display_text = false;
  bool keeps_leading_zeros = false;
  bool has_given_error_cells = false;
  std::string display_locale;
  ErrorCells error_cells = ErrorCells::kNull;
  /// Is true if text cells are parsed as values in the notation of --locale.
  bool converts_text = false;
  Notation notation;  ///< This notation applies to columns without one of their own.
  ColumnNotations column_notations;
  std::vector<std::string> null_values;
  std::vector<double> null_numbers;  ///< Holds the null values that are numbers.
  bool has_header = true;

  // A copy of the options for one sheet may change the following.

  Place place;
  /// Is set by --sort-cells, or because the sheet is stored out of order.
  bool sorts_cells = false;
  BlockCache* cache = nullptr;  ///< Set if the sheet is read several times.
};

/// Returns whether the cell holds one of --null-value.
bool HoldsNullValue(Cell cell, const CellBlock& block, const SharedStrings& strings,
                    const TableOptions& options);

/// Implements Connector::name_part. The result omits the rows of --range, so ranges that overlap
/// agree on the rows that they share.
std::string PlaceOfRange(const Options& options);

}  // namespace rowferry
