#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace rowferry {

/// Where a value or a fault is. Any part may be left out.
struct Place {
  std::string location;  ///< A file or a store, without secrets.
  std::string sheet;
  int64_t row = 0;            ///< Counted from 1.
  bool row_is_line = false;   ///< Text files have lines.
  int32_t sheet_column = -1;  ///< Counted from 0. With `row` it gives a cell's address.
  std::string key;            ///< A row key or document id, printable.
  std::string column;

  /// For example: orders.xlsx, sheet "Q3", cell D4812 (column "amount")
  [[nodiscard]] std::string ToString() const;

  auto operator<=>(const Place&) const = default;
};

/// 0 gives "A" and 26 gives "AA".
std::string ColumnLetters(int32_t sheet_column);

}  // namespace rowferry
