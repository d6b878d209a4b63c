#pragma once

#include <vector>

#include "workbook/formula/book.h"

namespace rowferry::formula {

/// Puts the results of a sheet's formulas into a block of it. Cells of array formulas that the file
/// leaves out are added, as far as they lie from row `top` to row `bottom`.
Result<std::vector<CellBlock>> WithResults(CellBlock block, const Sheet& sheet, int32_t top,
                                           int32_t bottom, DateSystem date_system);

}  // namespace rowferry::formula
