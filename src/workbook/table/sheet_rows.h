#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "workbook/table/table_options.h"
#include "workbook/workbook.h"

namespace rowferry {

/// The rows of a sheet that lie in a range and hold something, in ascending order.
class SheetRows {
 public:
  static Result<std::unique_ptr<SheetRows>> Open(Workbook& workbook, size_t sheet, CellRange range);

  /// Decodes blocks for Next() while `has_room` accepts them. Unlike Next() it does not
  /// wait for the shared strings, so both are decoded at once.
  Status ReadAhead(const std::function<bool(const CellBlock&)>& has_room);

  /// A block has at least one row.
  Result<std::optional<CellBlock>> Next();

 private:
  SheetRows(Workbook& workbook, std::unique_ptr<BlockReader> reader, CellRange range)
      : workbook_(workbook), reader_(std::move(reader)), range_(range) {}

  Result<std::optional<CellBlock>> NextRaw();
  Status CheckOrder(const CellBlock& block);
  void Crop(CellBlock& block) const;

  Workbook& workbook_;
  std::unique_ptr<BlockReader> reader_;
  CellRange range_;
  std::deque<CellBlock> ahead_;
  int32_t last_row_ = 0;
};

/// Empties the cells that hold one of --null-value.
void BlankNullValues(CellBlock& block, const SharedStrings& strings, const TableOptions& options);

}  // namespace rowferry
