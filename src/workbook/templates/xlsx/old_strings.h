#pragma once

#include <string>

#include "workbook/templates/xlsx/edited_package.h"
#include "workbook/workbook.h"

namespace rowferry::writing {

/// Empties the shared strings that no cell of `workbook` uses, so that replaced data does not stay
/// in the file. The others keep their numbers, and so the sheets keep their bytes.
Status EmptyUnusedStrings(Workbook& workbook, EditedPackage& package, const std::string& part,
                          Spool spool);

}  // namespace rowferry::writing
