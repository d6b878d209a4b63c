#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/text.h"
#include "workbook/address.h"

// How a formula in A1 notation spells cells and sheets. `sheet_columns` is the width of the
// format's sheets, which decides whether Sh3 is a cell.

namespace rowferry {

/// Whether it can be a part of a name or a reference.
inline bool IsInWord(char c) {
  return IsLetter(c) || IsDigit(c) || c == '$' || c == '_' || c == '.' || c == '\\' || c == '?' ||
         (c & 0x80) != 0;
}

/// In the name of a sheet or a workbook.
inline bool NeedsNoQuotes(char c) {
  return IsLetter(c) || IsDigit(c) || c == '_' || c == '.' || (c & 0x80) != 0;
}

/// A cell, a column or a row.
struct ReferenceCorner {
  static std::optional<ReferenceCorner> Parse(std::string_view word,
                                              int32_t sheet_columns = kSheetColumns);

  int32_t column = 0;  ///< From 1, and 0 for none, like the row.
  int32_t row = 0;
  bool column_is_fixed = false;
  bool row_is_fixed = false;
  uint32_t row_digits = 0;

  [[nodiscard]] bool is_cell() const { return row > 0 && column > 0; }
};

bool SheetNeedsQuotes(std::string_view sheet, int32_t sheet_columns = kSheetColumns);

}  // namespace rowferry
