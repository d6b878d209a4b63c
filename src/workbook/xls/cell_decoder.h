#pragma once

#include <string_view>
#include <vector>

#include "workbook/biff/sheet_formulas.h"
#include "workbook/xls/globals.h"

namespace rowferry::xls {

/// Decodes records whose cells are in order. With `formulas` the blocks have details, and the
/// pieces of a sheet must come one after another.
Result<std::vector<CellBlock>> DecodeCells(std::string_view records, const Globals& globals,
                                           biff::SheetFormulas* formulas);

}  // namespace rowferry::xls
