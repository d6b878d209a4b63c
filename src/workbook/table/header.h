#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>

#include "workbook/shared_strings.h"
#include "workbook/table/table_options.h"

namespace rowferry {

struct TableHeader {
  int32_t first_row = 0;
  int32_t last_row = 0;
  std::map<int32_t, std::string> names;  ///< By position in the sheet; they may repeat.
  int64_t title_rows = 0;                ///< Filled rows above it.
  std::string title;                     ///< The first cell of those.
  bool title_may_be_data = false;        ///< Those are more than a heading and a line below it.
};

/// Finds the header among the first rows of a sheet, of which `top` has at least one, and removes
/// it and all above it from `top`.
Result<TableHeader> TakeHeader(std::deque<CellBlock>& top, const TableArea& area,
                               const TableOptions& options, std::span<const CellRange> merged,
                               const SharedStrings& strings);

}  // namespace rowferry
