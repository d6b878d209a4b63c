#include "workbook/table/sheet_rows.h"

#include <algorithm>

#include "core/text.h"
#include "table/review.h"
#include "types/scalar_text.h"
#include "workbook/model/shared_strings.h"
#include "workbook/table/block_cache.h"
#include "workbook/table/cell_walk.h"
#include "workbook/table/ordered_rows.h"
#include "workbook/table/table_surroundings.h"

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

/// A row whose cells hold only spaces looks blank too.
Status DropRowsOfSpaces(CellBlock& block, const SharedStrings& strings) {
  const auto has_values_only = [](const CellColumn& column) {
    return !column.kinds.HasAny(kBlankKinds | kTextKinds);
  };
  if (std::ranges::any_of(block.columns, has_values_only)) return Status::OK();
  StringLookup lookup(strings);
  std::vector<uint32_t> filled;
  for (uint32_t row = 0; row < block.rows.size(); ++row) {
    const auto is_filled = [&](const CellColumn& column) {
      const Cell cell = column[row];
      if (!kTextKinds.Has(cell.kind)) return !kBlankKinds.Has(cell.kind);
      return !TrimValue(cell.kind == CellKind::kSharedText ? lookup[cell.payload]
                                                           : block.Text(cell))
                  .empty();
    };
    if (std::ranges::any_of(block.columns, is_filled)) filled.push_back(row);
  }
  block.KeepRows(filled);
  return lookup.status();
}

/// A row that uses one long text in many cells is small in the file, but not in a table.
Status CheckRowSizes(const CellBlock& block, const SharedStrings& strings,
                     const MemoryBudget& memory) {
  const size_t limit = std::max(memory.transit_share(), int64_t{64} << 20);
  const size_t longest = std::max(strings.longest(), block.text ? block.text->size() : 0);
  if (block.columns.size() * longest <= limit) return Status::OK();
  StringLookup lookup(strings);
  std::vector<size_t> sizes(block.rows.size());
  for (const CellColumn& column : block.columns) {
    if (!column.kinds.HasAny(kTextKinds)) continue;
    for (size_t row = 0; row < sizes.size(); ++row) {
      const Cell cell = column[row];
      if (!kTextKinds.Has(cell.kind)) continue;
      sizes[row] +=
          (cell.kind == CellKind::kSharedText ? lookup[cell.payload] : block.Text(cell)).size();
    }
  }
  const auto large = std::ranges::find_if(sizes, [limit](size_t size) { return size > limit; });
  if (large == sizes.end()) return lookup.status();
  const size_t mebibytes = (*large >> 20) + 1;
  return DataError("the texts of this row take {} MiB", mebibytes)
      .At({.row = block.rows[large - sizes.begin()]})
      .Remedy(fmt::format("pass --memory {}MiB, or read fewer columns with --range",
                          mebibytes * (memory.total() / memory.transit_share())));
}

}  // namespace

Result<std::unique_ptr<SheetRows>> SheetRows::Open(Workbook& workbook, size_t sheet,
                                                   CellRange range, const TableOptions& options,
                                                   Context& context) {
  std::unique_ptr<SheetRows> rows(new SheetRows(workbook, range, options, context.memory()));
  bool shows = options.reads_display_text;
  if (options.keeps_leading_zeros && !shows) {
    ARROW_ASSIGN_OR_RAISE(const std::vector<StyleFormat> styles, workbook.Styles());
    std::ranges::transform(styles, std::back_inserter(rows->padding_styles_), PadsWithZeros);
    shows = std::ranges::contains(rows->padding_styles_, true);
  }
  if (shows) {
    ARROW_ASSIGN_OR_RAISE(rows->formatter_, MakeDisplayFormatter(workbook, options.display_locale));
    rows->shown_.emplace([self = rows.get()] { return self->NextToShow(); }, context);
  }
  if (options.fills_merged) {
    ARROW_ASSIGN_OR_RAISE(std::vector<CellRange> merged, workbook.MergedRanges(sheet));
    rows->filler_.emplace(std::move(merged));
  }
  if (options.skips_struck_rows) {
    ARROW_ASSIGN_OR_RAISE(rows->formatting_, SheetFormatting::Open(workbook, sheet, options,
                                                                   /*blank_columns=*/0, context));
  }
  const SheetExtras extras{.details = shows,
                           .hidden_rows = options.skips_hidden_rows,
                           .untyped_text = true,
                           .styles_by_column = true,
                           .needs_formulas = false};
  ARROW_ASSIGN_OR_RAISE(auto stored, options.cache != nullptr
                                         ? options.cache->ReadSheet(sheet, extras)
                                         : workbook.ReadSheet(sheet, extras));
  rows->reader_ =
      InRowOrder(std::move(stored), options.sorts_cells ? LateCells::kPrevent : LateCells::kFail,
                 options.place, context);
  return rows;
}

Status SheetRows::ReadAhead(const std::function<bool(const CellBlock&)>& has_room) {
  // Blocks with details are too heavy to hold.
  if (formatter_) return Status::OK();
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
    ARROW_ASSIGN_OR_RAISE(std::optional<CellBlock> block, NextAboveFooter());
    if (block) ARROW_RETURN_NOT_OK(DropLeftOut(*block));
    if (block && formatting_) ARROW_RETURN_NOT_OK(DropStruckRows(*block));
    if (!block || !block->rows.empty()) return block;
  }
}

Status SheetRows::DropLeftOut(CellBlock& block) {
  ARROW_ASSIGN_OR_RAISE(const auto strings, workbook_.Strings());
  ARROW_RETURN_NOT_OK(DropRepeatedHeaders(block, *strings));
  return past_left_out_.DropRows(block, left_out_, *strings, options_);
}

Status SheetRows::DropRepeatedHeaders(CellBlock& block, const SharedStrings& strings) {
  const auto may_recur = [&block](const table::RepeatedHeader::Names& names) {
    const CellColumn* column = block.Find(names.front().column);
    return column != nullptr && column->kinds.HasAny(kTextKinds);
  };
  if (std::ranges::none_of(header_.rows(), may_recur)) return Status::OK();
  StringLookup lookup(strings);
  std::string formatted;
  std::vector<uint32_t> kept;
  for (uint32_t row = 0; row < block.rows.size(); ++row) {
    const auto text_of = [&](const CellColumn* column) -> std::string_view {
      if (column == nullptr || kBlankKinds.Has(column->kind[row])) return {};
      const Cell cell = (*column)[row];
      if (cell.kind == CellKind::kSharedText) return lookup[cell.payload];
      if (kTextKinds.Has(cell.kind)) return block.Text(cell);
      formatted.clear();
      AppendCellText(cell, block, lookup, formatted);
      return formatted;
    };
    const auto is_filled = [&](const CellColumn& column) {
      return !TrimValue(text_of(&column)).empty();
    };
    if (header_.Matches([&](int32_t position) { return text_of(block.Find(position)); },
                        [&] { return std::ranges::count_if(block.columns, is_filled); })) {
      dropped_.headers.push_back(block.rows[row]);
    } else {
      kept.push_back(row);
    }
  }
  block.KeepRows(kept);
  return lookup.status();
}

void SheetRows::CarryValuesOf(std::span<const int32_t> positions) {
  for (ValueCarrier* carrier : {&past_hidden_, &past_left_out_, &past_struck_})
    carrier->SetColumns(positions);
}

Status SheetRows::DropStruckRows(CellBlock& block) {
  ARROW_ASSIGN_OR_RAISE(const auto found, formatting_->FindStruckRows(block));
  dropped_.struck.insert(dropped_.struck.end(), found.whole.begin(), found.whole.end());
  partly_struck_.Add(found.partly);
  ARROW_ASSIGN_OR_RAISE(const auto strings, workbook_.Strings());
  return past_struck_.DropRows(block, found.whole, *strings, options_);
}

void SheetRows::RemarkOnStruckRows(Place place, Remarks& remarks) const {
  place.row = dropped_.struck.empty() ? 0 : dropped_.struck.front();
  remarks.AddCount(
      Severity::kNote, place,
      {"--skip-struck-rows leaves out ", std::ssize(dropped_.struck), ", starting here"},
      "struck rows");
  place.row = partly_struck_.first;
  remarks.AddCount(Severity::kWarning, place,
                   {"--skip-struck-rows keeps ", partly_struck_.rows,
                    " in which only some values are struck through, starting here"},
                   "partly struck rows");
}

Result<std::optional<CellBlock>> SheetRows::NextAboveFooter() {
  // A block is held back until enough rows follow it to be the footer.
  while (ready_.empty() || ready_rows_ - ready_.front().rows.size() < options_.table.footer_rows) {
    ARROW_ASSIGN_OR_RAISE(std::optional<CellBlock> block, NextFilled());
    if (!block) break;
    ARROW_RETURN_NOT_OK(Prepare(*std::move(block)));
  }
  if (ready_rows_ <= options_.table.footer_rows) {
    if (first_footer_row_.rows.empty() && !ready_.empty()) {
      first_footer_row_ = ready_.front().Slice(0, 1);
    }
    return std::nullopt;
  }
  CellBlock block = std::move(ready_.front());
  ready_.pop_front();
  const size_t above_footer = ready_rows_ - options_.table.footer_rows;
  ready_rows_ -= block.rows.size();
  if (above_footer >= block.rows.size()) return block;
  first_footer_row_ = block.Slice(above_footer, 1);
  return block.Slice(0, above_footer);
}

Result<std::optional<CellBlock>> SheetRows::NextChecked() {
  std::optional<CellBlock> block;
  do {
    ARROW_ASSIGN_OR_RAISE(block, NextRaw());
  } while (block && block->rows.empty());
  if (!block) return block;
  ARROW_ASSIGN_OR_RAISE(const auto strings, workbook_.Strings());
  ARROW_RETURN_NOT_OK(strings->CheckCodes(*block));
  if (strings->has_empty()) {
    Relabel(*block, {CellKind::kSharedText}, CellKind::kEmptyText,
            [&strings](Cell cell) { return strings->IsEmpty(cell.payload); });
  }
  if (surroundings_ != nullptr) surroundings_->Add(*block, *strings);
  return block;
}

Result<std::unique_ptr<ShownBlock>> SheetRows::NextToShow() {
  ARROW_ASSIGN_OR_RAISE(std::optional<CellBlock> block, NextChecked());
  if (!block) return nullptr;
  ARROW_ASSIGN_OR_RAISE(auto strings, workbook_.Strings());
  return std::make_unique<ShownBlock>(*std::move(block), std::move(strings), *formatter_,
                                      padding_styles_);
}

Result<std::optional<CellBlock>> SheetRows::NextFilled() {
  while (!filler_ || !filler_->has_next()) {
    ARROW_ASSIGN_OR_RAISE(std::optional<CellBlock> block, shown_ ? shown_->Next() : NextChecked());
    if (block) {
      hidden_rows_.assign(block->hidden_rows.begin(), block->hidden_rows.end());
      block->hidden_rows = std::vector<int32_t>();
    }
    if (!block || !filler_) return block;
    filler_->Add(*std::move(block));
  }
  ARROW_ASSIGN_OR_RAISE(CellBlock piece, filler_->Next());
  return piece;
}

Status SheetRows::Prepare(CellBlock block) {
  ARROW_ASSIGN_OR_RAISE(const auto strings, workbook_.Strings());
  Crop(block);
  ARROW_RETURN_NOT_OK(CheckRowSizes(block, *strings, memory_));
  DropBlankRows(block);
  if (options_.table.stops_at_blank_row) ARROW_RETURN_NOT_OK(StopAtBlankRow(block, *strings));
  if (options_.skips_hidden_rows) {
    ARROW_RETURN_NOT_OK(past_hidden_.DropRows(block, hidden_rows_, *strings, options_));
  }
  ready_rows_ += block.rows.size();
  if (!block.rows.empty()) ready_.push_back(std::move(block));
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

Status SheetRows::StopAtBlankRow(CellBlock& block, const SharedStrings& strings) {
  ARROW_RETURN_NOT_OK(DropRowsOfSpaces(block, strings));
  size_t above = 0;
  for (; above < block.rows.size() && (last_row_ == 0 || block.rows[above] == last_row_ + 1);
       ++above) {
    last_row_ = block.rows[above];
  }
  // The rest of the sheet is still read, to count its rows and to verify its checksum.
  rows_below_blank_ += static_cast<int64_t>(block.rows.size() - above);
  for (size_t row = above;
       row < block.rows.size() && first_below_blank_.size() < table::kRowsSeenBelowBlank; ++row) {
    ARROW_ASSIGN_OR_RAISE(first_below_blank_.emplace_back(), CopyCells(block.Slice(row, 1)));
  }
  if (above < block.rows.size()) block = block.Slice(0, above);
  return Status::OK();
}

void BlankNullValues(CellBlock& block, const SharedStrings& strings, const TableOptions& options) {
  if (options.null_values.empty()) return;
  KindSet candidates{CellKind::kText, CellKind::kUntypedText, CellKind::kError,
                     CellKind::kEmptyText};
  if (strings.has_null_value()) candidates.Add(CellKind::kSharedText);
  if (!options.null_numbers.empty()) candidates = candidates | kNumberKinds;
  Relabel(block, candidates, CellKind::kEmpty,
          [&](Cell cell) { return HoldsNullValue(cell, block, strings, options); });
}

}  // namespace rowferry
