#pragma once

#include <map>
#include <vector>

#include "workbook/xls/globals.h"

namespace rowferry::xls {

/// The names and other workbooks that formulas refer to.
struct Links {
  biff::FormulaScope scope;
  /// In BIFF5 each sheet lists its own. The key is the sheet's offset.
  std::map<int64_t, std::vector<biff::LinkedBook>> of_sheet;
};

Result<Links> ReadLinks(File& stream, const Globals& globals, const Context& context);

}  // namespace rowferry::xls
