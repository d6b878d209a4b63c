#pragma once

#include <vector>

#include "workbook/xls/globals.h"

namespace rowferry::xls {

/// The other workbooks of `scope`, with the values that are stored of them. BIFF8 only.
Result<std::vector<WorkbookLink>> ReadStoredLinks(File& stream, const biff::FormulaScope& scope,
                                                  const Context& context);

}  // namespace rowferry::xls
