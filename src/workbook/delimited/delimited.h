#pragma once

#include <memory>

#include "workbook/workbook.h"

namespace rowferry {

/// Opens delimited text as a workbook of one sheet, whose rows are the file's records. Below the
/// header, a column's cells are numbers, dates or booleans if all of them can be, and else text.
Result<std::unique_ptr<Workbook>> OpenDelimited(InputFile& file, Context& context);

}  // namespace rowferry
