#pragma once

#include <deque>
#include <vector>

#include "workbook/table/remarks.h"
#include "workbook/workbook.h"

namespace rowferry {

/// The numbers of the rows that start, within `range`, with a label such as Total and have a
/// number.
std::vector<int32_t> RowsOfTotals(const CellBlock& block, const SharedStrings& strings,
                                  CellRange range);

/// The end of a table, where a total would be counted twice. A place is the sheet's.
class LastRows {
 public:
  void Add(const CellBlock& block);

  /// 0 if there is none.
  [[nodiscard]] int32_t last_number() const { return rows_.empty() ? 0 : rows_.back().rows[0]; }

  /// `table` is all of its rows, or null. With them, a sum is known without a label.
  void RemarkOnTotal(const std::deque<CellBlock>* table, const SharedStrings& strings, Place place,
                     Remarks& remarks) const;

  /// In a folder, only some sheets may have the footer that --skip-footer is meant for.
  void RemarkOnFooter(const CellBlock& first_skipped, const SharedStrings& strings, Place place,
                      Remarks& remarks) const;

 private:
  std::deque<CellBlock> rows_;  ///< Each has one row.
};

}  // namespace rowferry
