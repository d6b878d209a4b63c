#include "workbook/table/shown_block.h"

#include <cmath>

#include "workbook/table/block_cache.h"
#include "workbook/table/cell_walk.h"
#include "workbook/table/piece_queue.h"

namespace rowferry {

bool PadsWithZeros(const StyleFormat& format) {
  const std::string_view section = std::string_view(format.code).substr(0, format.code.find(';'));
  return section.starts_with("00") && !section.contains('.') && !section.contains('%');
}

Result<CellBlock> ShownBlock::Take() {
  constexpr size_t kLongestRow = size_t{64} << 20;
  const size_t first_row = next_row_;
  if (first_row == 0) SortDetails(block_);
  std::string shown;
  for (; !done() && shown.size() < kJobPieceBytes; ++next_row_) {
    for (const CellColumn& column : block_.columns) {
      Show(column, next_row_, shown);
      if (shown.size() < kJobPieceBytes + kLongestRow) continue;
      return DataError("the display text of this row takes more than {} MiB", kLongestRow >> 20)
          .At({.row = block_.rows[next_row_]});
    }
  }
  ARROW_RETURN_NOT_OK(lookup_.status());
  CellBlock piece = block_.Slice(first_row, next_row_ - first_row);
  piece.text = std::make_shared<const std::string>(shown);
  // The copy leaves the styles and the other pieces' rows behind, since pieces may be kept.
  ARROW_ASSIGN_OR_RAISE(piece, CopyCells(piece));
  piece.hidden_rows = block_.hidden_rows;
  return piece;
}

/// A fraction would be shown rounded.
bool ShownBlock::IsPaddedNumber(Cell cell, uint32_t style) const {
  return style < only_styles_.size() && only_styles_[style] && kNumberKinds.Has(cell.kind) &&
         cell.number() == std::floor(cell.number());
}

/// The block's own text is about to be replaced by `shown`.
void ShownBlock::Keep(const CellColumn& column, size_t row, std::string& shown) const {
  const Cell cell = column[row];
  const bool has_text = kTextKinds.Has(cell.kind) || cell.kind == CellKind::kError;
  if (!has_text || cell.kind == CellKind::kSharedText) return;
  const std::string_view text = block_.Text(cell);
  column.payload[row] = (shown.size() << 32) | text.size();
  shown += text;
}

void ShownBlock::Show(const CellColumn& column, size_t row, std::string& shown) {
  using Use = DisplayFormatter::UseOfText;
  const Cell cell = column[row];
  if (kBlankKinds.Has(cell.kind) || cell.kind == CellKind::kUncalculated) return;
  const CellDetail* detail =
      block_.details.empty() ? nullptr : &FindDetail(block_, {block_.rows[row], column.position});
  uint32_t style = detail != nullptr ? detail->style : 0;
  if (column.style != nullptr) style = column.style[row];
  if (!only_styles_.empty() && !IsPaddedNumber(cell, style)) return Keep(column, row, shown);
  const bool has_own_text = detail != nullptr && detail->text;
  const Use use = has_own_text ? Use::kShownInFormat : formatter_.UseOfTextFor(cell, style);
  const bool is_shared = cell.kind == CellKind::kSharedText;
  if (is_shared && use == Use::kShownUnchanged) return;

  const size_t start = shown.size();
  stored_.clear();
  if (use != Use::kIgnored) AppendCellText(cell, block_, lookup_, stored_);
  if (has_own_text) {
    shown += *detail->text;
  } else {
    formatter_.Append(cell, stored_, style, shown);
  }
  if (is_shared && std::string_view(shown).substr(start) == stored_) {
    shown.resize(start);
    return;
  }
  column.kind[row] = shown.size() > start ? CellKind::kText : CellKind::kEmptyText;
  column.payload[row] = (start << 32) | (shown.size() - start);
}

}  // namespace rowferry
