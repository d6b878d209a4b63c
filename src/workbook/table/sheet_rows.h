#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "table/remarks.h"
#include "table/repeated_header.h"
#include "workbook/display/display_formatter.h"
#include "workbook/model/workbook.h"
#include "workbook/table/merge_filler.h"
#include "workbook/table/piece_queue.h"
#include "workbook/table/sheet_formatting.h"
#include "workbook/table/shown_block.h"
#include "workbook/table/table_options.h"
#include "workbook/table/value_carrier.h"

namespace rowferry {

class TableSurroundings;

/// Holds the ascending numbers of the rows that were left out for what they hold.
struct DroppedRows {
  std::vector<int64_t> headers;  ///< These rows repeat the header.
  std::vector<int64_t> struck;
};

/// Yields the rows of a sheet that lie in a range and hold something, in ascending order. It
/// applies the options for display text, merged cells, hidden and struck rows, totals, a footer and
/// a closing blank row.
class SheetRows {
 public:
  static Result<std::unique_ptr<SheetRows>> Open(Workbook& workbook, size_t sheet, CellRange range,
                                                 const TableOptions& options, Context& context);

  /// Decodes blocks for Next() while `has_room` accepts them. Unlike Next() it does not wait for
  /// the shared strings, so cells and strings are decoded at once.
  Status ReadAhead(const std::function<bool(const CellBlock&)>& has_room);

  /// Leaves out the rows with these numbers, which ascend, from the blocks still to come.
  void LeaveOut(std::vector<int64_t> rows) { left_out_ = std::move(rows); }
  void LeaveOutRepeatsOf(table::RepeatedHeader header) { header_ = std::move(header); }
  /// Applies the two calls above to a block that Next() returned before them.
  Status DropLeftOut(CellBlock& block);
  /// Names the columns of --fill-down by their positions. See ValueCarrier.
  void CarryValuesOf(std::span<const int32_t> positions);
  /// Passes the whole sheet to `surroundings`, including the cells outside the range.
  void ShowAllTo(TableSurroundings& surroundings) { surroundings_ = &surroundings; }

  /// A block has at least one row.
  Result<std::optional<CellBlock>> Next();
  /// Covers the blocks that Next() has given so far.
  [[nodiscard]] const DroppedRows& dropped() const { return dropped_; }

  // These are known once Next() has given its last block.

  [[nodiscard]] const CellBlock& first_footer_row() const { return first_footer_row_; }
  /// Where --stop-at-blank-row has ended the table.
  [[nodiscard]] int32_t blank_row() const { return last_row_ + 1; }
  [[nodiscard]] int64_t rows_below_blank() const { return rows_below_blank_; }
  /// Returns a block for each of the first rows below the blank one.
  [[nodiscard]] std::span<const CellBlock> first_below_blank() const { return first_below_blank_; }
  /// Reports the rows that --skip-struck-rows has left out, and the partly struck rows that it has
  /// kept.
  void RemarkOnStruckRows(Place place, Remarks& remarks) const;

 private:
  SheetRows(Workbook& workbook, CellRange range, const TableOptions& options,
            const MemoryBudget& memory)
      : workbook_(workbook), range_(range), options_(options), memory_(memory) {}

  struct RowCount {
    int64_t rows = 0;
    int64_t first = 0;

    void Add(std::span<const int64_t> numbers) {
      if (rows == 0 && !numbers.empty()) first = numbers.front();
      rows += std::ssize(numbers);
    }
  };

  Status DropRepeatedHeaders(CellBlock& block, const SharedStrings& strings);
  Status DropStruckRows(CellBlock& block);

  // A block passes these stages in their order.
  Result<std::optional<CellBlock>> NextRaw();
  Result<std::optional<CellBlock>> NextChecked();
  Result<std::unique_ptr<ShownBlock>> NextToShow();
  Result<std::optional<CellBlock>> NextFilled();
  Result<std::optional<CellBlock>> NextAboveFooter();

  Status Prepare(CellBlock block);
  void Crop(CellBlock& block) const;
  Status StopAtBlankRow(CellBlock& block, const SharedStrings& strings);

  Workbook& workbook_;
  CellRange range_;
  const TableOptions& options_;
  const MemoryBudget& memory_;
  std::unique_ptr<DisplayFormatter> formatter_;
  std::vector<bool> padding_styles_;  ///< Is empty without --keep-leading-zeros.
  std::optional<MergeFiller> filler_;
  std::unique_ptr<BlockReader> reader_;
  std::unique_ptr<SheetFormatting> formatting_;
  table::RepeatedHeader header_;
  DroppedRows dropped_;
  RowCount partly_struck_;
  std::deque<CellBlock> ahead_;
  std::deque<CellBlock> ready_;
  size_t ready_rows_ = 0;
  CellBlock first_footer_row_;
  int32_t last_row_ = 0;  ///< Is the last row that is known to lie above the first blank row.
  int64_t rows_below_blank_ = 0;
  std::vector<CellBlock> first_below_blank_;
  std::vector<int64_t> left_out_;
  ValueCarrier past_hidden_;
  ValueCarrier past_left_out_;
  ValueCarrier past_struck_;
  TableSurroundings* surroundings_ = nullptr;
  std::vector<int64_t> hidden_rows_;  ///< Belongs to the latest block of NextFilled.
  std::optional<PieceQueue<ShownBlock, CellBlock>> shown_;
};

/// Empties the cells that hold one of --null-value.
void BlankNullValues(CellBlock& block, const SharedStrings& strings, const TableOptions& options);

}  // namespace rowferry
