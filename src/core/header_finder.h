#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace rowferry {

/// What the search for a header needs to know of a row that is not empty.
struct RowOutline {
  int64_t number = 0;        ///< A jump from the row before means that empty rows lie between.
  int32_t first_column = 0;  ///< Of its first filled cell.
  int32_t filled = 0;        ///< Cells that hold something.
  int32_t texts = 0;         ///< Of those, the ones that are not numbers, dates or booleans.
};

/// How many filled rows FindHeader wants to see.
inline constexpr size_t kHeaderSearchRows = 40;

/// The index of the header among the first rows of a sheet or text file. It is 0 unless the rows
/// above another are clearly a title block. The caller reports any rows that it skips.
size_t FindHeader(std::span<const RowOutline> rows);

}  // namespace rowferry
