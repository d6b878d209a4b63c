#pragma once

#include <optional>

#include "workbook/table/table_options.h"
#include "workbook/workbook.h"

namespace rowferry {

/// The sheet that --sheet names or else the first visible one with data, and nothing if no sheet
/// has any. It reports the other sheets that have data. `location` is the workbook's.
Result<std::optional<size_t>> ChooseSheet(Workbook& workbook, const std::string& location,
                                          const TableOptions& options, Context& context);

}  // namespace rowferry
