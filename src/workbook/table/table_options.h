#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/options.h"
#include "workbook/address.h"

namespace rowferry {

inline constexpr Option kRange{
    .name = "range",
    .value_name = "CELLS",
    .help = "Read only these cells, such as B3:F90, B:F, 3:90, or B3 for all from there on."};
inline constexpr Option kErrorCells{
    .name = "error-cells",
    .type = OptionType::kChoice,
    .value_name = "null|fail|text",
    .default_value = "null",
    .help = "Read a cell such as #N/A as null with a warning, as a fault of its row, or as text."};
inline constexpr Option kKeepEmptyRows{
    .name = "keep-empty-rows",
    .type = OptionType::kFlag,
    .help = "Read an empty row between others as a row of nulls, instead of skipping it."};

enum class ErrorCells : uint8_t { kNull, kFail, kText };

/// How a sheet becomes a table.
struct TableOptions {
  static Result<TableOptions> From(const Options& options);

  std::optional<std::string> sheet;
  /// Its first row allows for --skip-rows and --header-row.
  CellRange range;
  bool has_header = true;
  bool header_is_in_first_row = false;  ///< Of the range, even if that is empty.
  bool may_have_title = true;
  bool keeps_empty_rows = false;
  ErrorCells error_cells = ErrorCells::kNull;
  std::vector<std::string> null_values;
  std::vector<double> null_numbers;  ///< Those of the null values that are numbers.

  [[nodiscard]] bool has_fixed_columns() const { return range.last.column < kSheetColumns - 1; }
};

}  // namespace rowferry
