#include "workbook/formula/call.h"

namespace rowferry::formula {

Value Call::Part(size_t i, int32_t row, int32_t column, int32_t rows, int32_t columns) const {
  const Value& whole = (*this)[i];
  if (whole.is_reference()) {
    const Area& area = *whole.first_area;
    const int32_t top = area.top + row;
    const int32_t left = area.left + column;
    return host.MakeReference({area.sheet, top, left, top + rows - 1, left + columns - 1});
  }
  if (!whole.is_array()) return whole;
  const Array& array = *whole.array;
  if (rows == 1 && columns == 1) return array.at(row, column);
  if (rows == array.rows && columns == array.columns) return whole;
  Array& part = host.MakeArray(rows, columns, std::max(array.stored_rows - row, 1));
  for (int32_t down = 0; down < part.stored_rows; ++down) {
    std::copy_n(&array.at(row + down, column), columns, &part.at(down, 0));
  }
  return ArrayValue(part);
}

}  // namespace rowferry::formula
