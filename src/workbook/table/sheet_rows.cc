#include "workbook/table/sheet_rows.h"

#include <algorithm>

namespace rowferry {
namespace {

/// Gives the kind `to` to each cell of one of the kinds `from` that `matches`.
template <typename Predicate>
void Relabel(CellBlock& block, KindSet from, CellKind to, Predicate matches) {
  bool changed = false;
  for (const CellColumn& column : block.columns) {
    if (!column.kinds.HasAny(from)) continue;
    for (size_t row = 0; row < block.rows.size(); ++row) {
      if (!from.Has(column.kind[row]) || !matches(column[row])) continue;
      column.kind[row] = to;
      changed = true;
    }
  }
  if (changed) block.RecountKinds();
}

void DropBlankRows(CellBlock& block) {
  const auto is_full = [](const CellColumn& column) { return !column.kinds.HasAny(kBlankKinds); };
  if (std::ranges::any_of(block.columns, is_full)) return;
  std::vector<uint32_t> filled;
  for (uint32_t row = 0; row < block.rows.size(); ++row) {
    const auto is_filled = [row](const CellColumn& in) { return !kBlankKinds.Has(in.kind[row]); };
    if (std::ranges::any_of(block.columns, is_filled)) filled.push_back(row);
  }
  block.KeepRows(filled);
}

}  // namespace

Result<std::unique_ptr<SheetRows>> SheetRows::Open(Workbook& workbook, size_t sheet,
                                                   CellRange range) {
  ARROW_ASSIGN_OR_RAISE(auto reader, workbook.ReadSheet(sheet, {}));
  return std::unique_ptr<SheetRows>(new SheetRows(workbook, std::move(reader), range));
}

Status SheetRows::ReadAhead(const std::function<bool(const CellBlock&)>& has_room) {
  while (true) {
    ARROW_ASSIGN_OR_RAISE(std::optional<CellBlock> block, reader_->Next());
    if (!block || !has_room(ahead_.emplace_back(*std::move(block)))) return Status::OK();
  }
}

Result<std::optional<CellBlock>> SheetRows::NextRaw() {
  if (ahead_.empty()) return reader_->Next();
  CellBlock block = std::move(ahead_.front());
  ahead_.pop_front();
  return block;
}

Result<std::optional<CellBlock>> SheetRows::Next() {
  while (true) {
    ARROW_ASSIGN_OR_RAISE(std::optional<CellBlock> block, NextRaw());
    if (!block) return block;
    ARROW_ASSIGN_OR_RAISE(const auto strings, workbook_.Strings());
    ARROW_RETURN_NOT_OK(strings->CheckCodes(*block));
    ARROW_RETURN_NOT_OK(CheckOrder(*block));
    Crop(*block);
    if (strings->has_empty()) {
      Relabel(*block, {CellKind::kSharedText}, CellKind::kEmptyText,
              [&strings](Cell cell) { return strings->IsEmpty(cell.payload); });
    }
    DropBlankRows(*block);
    if (!block->rows.empty()) return block;
  }
}

Status SheetRows::CheckOrder(const CellBlock& block) {
  for (const int32_t row : block.rows) {
    if (row <= last_row_) {
      return DataError("the workbook is damaged: this row is stored after row {}", last_row_)
          .At({.row = row})
          .Remedy("`rowferry cells` lists its cells in the order in which they are stored");
    }
    last_row_ = row;
  }
  return Status::OK();
}

void SheetRows::Crop(CellBlock& block) const {
  std::erase_if(block.columns, [this](const CellColumn& column) {
    return column.position < range_.first.column || column.position > range_.last.column;
  });
  const size_t first = std::ranges::lower_bound(block.rows, range_.first.row) - block.rows.begin();
  const size_t end = std::ranges::upper_bound(block.rows, range_.last.row) - block.rows.begin();
  if (first > 0 || end < block.rows.size())
    block = block.Slice(first, std::max(end, first) - first);
}

void BlankNullValues(CellBlock& block, const SharedStrings& strings, const TableOptions& options) {
  if (options.null_values.empty()) return;
  KindSet candidates{CellKind::kText, CellKind::kError, CellKind::kEmptyText};
  if (strings.has_null_value()) candidates.Add(CellKind::kSharedText);
  if (!options.null_numbers.empty()) candidates = candidates | kNumberKinds;
  Relabel(block, candidates, CellKind::kEmpty, [&](Cell cell) {
    if (cell.kind == CellKind::kSharedText) return strings.IsNullValue(cell.payload);
    if (kNumberKinds.Has(cell.kind)) {
      return std::ranges::contains(options.null_numbers, cell.number());
    }
    return IsAmong(cell.kind == CellKind::kEmptyText ? "" : block.Text(cell), options.null_values);
  });
}

}  // namespace rowferry
