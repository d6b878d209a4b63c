#pragma once

#include <string>

#include "workbook/cell_block.h"
#include "workbook/shared_strings.h"

namespace rowferry {

/// Appends a cell's stored value, spelled as rowferry spells values of that type everywhere.
void AppendCellText(Cell cell, const CellBlock& block, StringLookup& strings, std::string& out);

}  // namespace rowferry
