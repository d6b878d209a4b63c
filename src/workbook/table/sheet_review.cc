#include "workbook/table/sheet_review.h"

#include <algorithm>

#include "workbook/table/block_cache.h"

namespace rowferry {
Status SheetBody::Replay(SheetView& view, const table::RowVisitor& visit) const {
  TableOptions as_stored = options;
  as_stored.reads_display_text = as_stored.keeps_leading_zeros = as_stored.fills_merged = false;
  // A sum counts the rows that are struck through, too.
  as_stored.skips_struck_rows = false;
  ARROW_ASSIGN_OR_RAISE(const auto rows,
                        SheetRows::Open(workbook, sheet, range, as_stored, context));
  rows->LeaveOutRepeatsOf(header);
  for (int64_t previous = range.first.row - 1;;) {
    ARROW_ASSIGN_OR_RAISE(const std::optional<CellBlock> block, rows->Next());
    if (!block) return view.status();
    for (size_t row = 0; row < block->rows.size(); ++row) {
      visit(view.RowOf(*block, row, std::exchange(previous, block->rows[row])));
    }
  }
}

Status SheetReview::Add(const CellBlock& block) {
  constexpr size_t kLastRows = table::Review::kLastRows;
  if (review_.wants_rows()) InspectUnusualRows(block);
  const size_t count = std::min(block.rows.size(), kLastRows);
  ARROW_ASSIGN_OR_RAISE(last_blocks_.emplace_back(),
                        CopyCells(block.Slice(block.rows.size() - count, count)));
  last_rows_ += last_blocks_.back().rows.size();
  for (; last_rows_ - last_blocks_.front().rows.size() >= kLastRows; last_blocks_.pop_front()) {
    last_rows_ -= last_blocks_.front().rows.size();
  }
  return Status::OK();
}

void SheetReview::InspectUnusualRows(const CellBlock& block) {
  const auto inspect_where = [&](const auto& is_unusual) {
    for (size_t row = 0; row < block.rows.size(); ++row) {
      if (is_unusual(row) && review_.wants_rows()) review_.Inspect(view_.RowOf(block, row, 0));
    }
  };
  if (review_.first_column() >= 0) {
    const CellColumn* first = block.Find(review_.first_column());
    const bool has_values = review_.first_column_has_values();
    if (first == nullptr ||
        first->kinds.HasAny(has_values ? kBlankKinds | kTextKinds : kBlankKinds)) {
      inspect_where([&](size_t row) {
        if (first == nullptr || kBlankKinds.Has(first->kind[row])) return true;
        return has_values && kTextKinds.Has(first->kind[row]) &&
               table::StartsLikeWord(view_.TextOf((*first)[row], block));
      });
    }
  }
  if (const CellColumn* labels = block.Find(review_.label_column())) {
    inspect_where([&](size_t row) {
      return kTextKinds.Has(labels->kind[row]) &&
             review_.MayBeTotal(view_.TextOf((*labels)[row], block));
    });
  }
}

Status SheetReview::Finish(const SheetRows& rows, const Place& place, Remarks& remarks) {
  std::vector<table::Row> last_rows;
  size_t surplus = last_rows_ - std::min(last_rows_, table::Review::kLastRows);
  for (const CellBlock& block : last_blocks_) {
    for (size_t row = std::exchange(surplus, 0); row < block.rows.size(); ++row) {
      table::Row shown =
          view_.RowOf(block, row, last_rows.empty() ? block.rows[row] : last_rows.back().number);
      // The start of a text is evidence enough, and whole rows of long texts would fill the memory.
      constexpr size_t kLongestEvidence = 1024;
      for (table::GridCell& cell : shown.cells) {
        if (cell.text.size() <= kLongestEvidence) continue;
        cell.text.resize(kLongestEvidence);
        cell.text.shrink_to_fit();
      }
      if (!shown.cells.empty()) last_rows.push_back(std::move(shown));
    }
  }
  if (!rows.first_footer_row().rows.empty()) {
    table::RemarkOnFooter(last_rows.empty() ? nullptr : &last_rows.back(),
                          view_.RowOf(rows.first_footer_row(), 0, 0),
                          body_.options.table.footer_rows, place, remarks);
  }
  rows.RemarkOnStruckRows(place, remarks);
  Place blank = place;
  blank.row = rows.blank_row();
  std::vector<table::Row> below;
  for (const CellBlock& block : rows.first_below_blank()) {
    table::Row shown = view_.RowOf(block, 0, block.rows.front(), /*formats_values=*/true);
    if (!shown.cells.empty()) below.push_back(std::move(shown));
  }
  table::RemarkOnBlankRow(body_.header, review_.top(), below, rows.rows_below_blank(), blank,
                          remarks);
  const auto replay = [this](const table::RowVisitor& visit) { return body_.Replay(view_, visit); };
  ARROW_RETURN_NOT_OK(review_.Finish(last_rows, replay, place, remarks));
  return view_.status();
}

}  // namespace rowferry
