#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "workbook/writing/cells/cell_record.h"
#include "workbook/writing/column_width.h"

namespace rowferry::writing {

/// Gathers sorted records into the rows and sheets of a workbook.
class CellSheets {
 public:
  /// It holds all the comments of one sheet.
  CellSheets(BookWriter& writer, const Styles& styles, std::span<const std::string> sheet_names)
      : writer_(writer), styles_(styles), sheet_names_(sheet_names) {}

  Status Add(CellRecord record);
  /// Writes every sheet that is left, also those without cells.
  Status Finish() { return FinishSheetsBefore(sheet_names_.size()); }

 private:
  /// Puts `record` in the place of the cell that an array formula implied.
  Status JoinArray(CellRecord& record);
  void AddComment(const CellRecord& record);
  void Measure(const PlacedCell& placed);
  Status FinishRow();
  Status FinishSheetsBefore(size_t sheet);

  BookWriter& writer_;
  const Styles& styles_;
  std::span<const std::string> sheet_names_;

  std::optional<CellRecord> previous_;  ///< Its texts are stale.

  size_t sheet_ = 0;
  SheetLayout layout_;
  std::map<std::pair<int32_t, StyleId>, ColumnExtent> extents_;

  std::vector<PlacedCell> row_;
  TextStore row_texts_;
};

}  // namespace rowferry::writing
