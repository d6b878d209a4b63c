#include "workbook/reference_spelling.h"

#include <algorithm>

namespace rowferry {

std::optional<ReferenceCorner> ReferenceCorner::Parse(std::string_view word,
                                                      int32_t sheet_columns) {
  ReferenceCorner corner;
  const size_t dollar = word.starts_with('$') ? 1 : 0;
  size_t at = dollar;
  for (; at < word.size() && IsLetter(word[at]); ++at) {
    corner.column = (corner.column * 26) + (word[at] | 0x20) - 'a' + 1;
    if (corner.column > sheet_columns) return {};
  }
  corner.column_is_fixed = dollar == 1;
  if (corner.column == 0) at = 0;
  corner.row_is_fixed = at < word.size() && word[at] == '$';
  for (at += corner.row_is_fixed ? 1 : 0; at < word.size(); ++at, ++corner.row_digits) {
    corner.row = (corner.row * 10) + word[at] - '0';
    if (!IsDigit(word[at]) || corner.row > kSheetRows) return {};
  }
  if (corner.row == 0 && (corner.column == 0 || corner.row_is_fixed || corner.row_digits > 0))
    return {};
  return corner;
}

bool SheetNeedsQuotes(std::string_view sheet, int32_t sheet_columns) {
  if (sheet.empty()) return false;
  if (!std::ranges::all_of(sheet, NeedsNoQuotes) || IsDigit(sheet[0]) || sheet[0] == '.')
    return true;
  const std::optional<CellAddress> cell = CellAddress::Parse(sheet);
  std::string letters = ToLower(sheet);
  std::erase_if(letters, IsDigit);
  const bool is_like_r1c1 = letters == "r" || letters == "c" || letters == "rc";
  return is_like_r1c1 || (cell && cell->column < sheet_columns);
}

}  // namespace rowferry
