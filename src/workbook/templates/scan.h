#pragma once

#include <functional>
#include <string>
#include <vector>

#include "workbook/workbook.h"

namespace rowferry::writing {

/// Gives `visit` the blocks of a sheet, with their details, for as long as it returns true.
Status ScanSheet(Workbook& workbook, size_t sheet,
                 const std::function<bool(const rowferry::CellBlock&)>& visit);

/// Of the columns from `left` to `right`. Row 0 has only empty ones.
Result<std::vector<std::string>> TextsOfRow(Workbook& workbook, size_t sheet, int32_t row,
                                            int32_t left, int32_t right);

}  // namespace rowferry::writing
