#pragma once

#include <memory>
#include <string>

#include "workbook/workbook.h"

namespace rowferry::formula {

/// The same workbook, with a result for each formula that has none, or as the options ask for all.
/// Blocks pass through untouched until one is met that needs a result.
std::unique_ptr<Workbook> WithCalculation(std::unique_ptr<Workbook> workbook, std::string path,
                                          Context& context);

/// Makes a workbook that has not been read yet ignore --recalculate and --links. A linked one does,
/// so that workbooks may link to each other.
void KeepStoredResults(Workbook& workbook);

}  // namespace rowferry::formula
