#pragma once

#include "workbook/templates/document.h"
#include "workbook/templates/xls/edited_globals.h"

namespace rowferry::writing {

/// Finish replaces `records`, which are those of a sheet from its BOF to its EOF, and adds its new
/// strings to `globals`, of which there are `strings` so far.
Result<std::unique_ptr<SheetEditor>> EditXlsSheet(std::string& records, int32_t tab,
                                                  EditedGlobals& globals, uint32_t& strings,
                                                  Context& context);

}  // namespace rowferry::writing
