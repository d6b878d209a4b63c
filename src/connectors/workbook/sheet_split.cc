#include "connectors/workbook/sheet_split.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "core/wire.h"
#include "workbook/table/sheet_review.h"

namespace rowferry {
namespace {

constexpr int64_t kBatchBytes = 4 << 20;
constexpr int32_t kEmptyRowsPerBlock = 4096;

class SheetSplitReader final : public SplitReader {
 public:
  SheetSplitReader(SheetSplit split, SheetCache cached, BlockConverter converter,
                   const TableOptions& options)
      : split_(std::move(split)),
        cached_(std::move(cached)),
        converter_(std::move(converter)),
        options_(options),
        context_(converter_.context),
        meter_(context_.progress(), cached_.sheets_in_file),
        next_row_(split_.range.first.row),
        has_rows_(split_.has_header),
        batches_(context_.pool()) {}

  Status Start() {
    if (cached_.rows) return Status::OK();
    Workbook& workbook = *cached_.workbook;
    options_.place = converter_.origin.table;
    options_.sorts_cells = split_.sorts_cells;
    ARROW_ASSIGN_OR_RAISE(
        rows_, SheetRows::Open(workbook, split_.sheet, split_.range, options_, context_));
    rows_->LeaveOut(split_.totals);
    rows_->LeaveOutRepeatsOf(split_.header);
    rows_->CarryValuesOf(split_.filled_columns);
    if (!split_.sources_of_added.empty()) {
      ARROW_ASSIGN_OR_RAISE(
          formatting_,
          SheetFormatting::Open(workbook, split_.sheet, options_,
                                std::ranges::max(split_.sources_of_added) + 1, context_));
    }
    if (split_.is_reviewed) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(SheetView view, SheetView::Make(workbook, options_));
    ARROW_ASSIGN_OR_RAISE(auto top_rows,
                          view_.emplace(std::move(view)).ReadTop(*rows_, top_blocks_));
    review_.emplace(
        std::move(top_rows),
        SheetBody{workbook, split_.sheet, split_.range, split_.header, options_, context_}, *view_);
    return Status::OK();
  }

  Result<std::optional<Batch>> Next() override {
    const size_t depth = context_.TasksInFlight(kBatchBytes, context_.memory().source_share() / 8);
    while (!ended_ && batches_.size() < depth && !batches_.ready()) {
      Result<std::optional<CellBlock>> block = At(converter_.origin.table, NextPiece());
      ended_ = !block.ok() || !block->has_value();
      if (block.ok() && ended_) break;
      if (block.ok() && batches_.empty() && is_used_up()) return converter_.Convert(**block);
      // A failure is queued like a batch, so that the earliest fault in the sheet is the one
      // reported.
      batches_.Push([this, block = std::move(block)]() -> Result<Batch> {
        ARROW_RETURN_NOT_OK(block);
        return converter_.Convert(**block);
      });
    }
    if (!batches_.empty()) return batches_.Pop();
    meter_.Reach(1);
    return std::nullopt;
  }

 private:
  /// Returns true if no piece is left for certain, as after the only piece of a small sheet.
  [[nodiscard]] bool is_used_up() const {
    return !rows_ && cached_.rows->blocks.empty() && !current_ && pieces_.empty();
  }

  Result<std::optional<CellBlock>> NextPiece() {
    while (pieces_.empty()) {
      if (!current_) {
        ARROW_ASSIGN_OR_RAISE(current_, NextBlock());
        TallyRepeatedHeaders();
        if (!current_) return std::nullopt;
        ARROW_RETURN_NOT_OK(CheckColumns(*current_));
        meter_.Reach(current_->progress);
        used_rows_ = 0;
      }
      pieces_ = converter_.CutToSize(options_.keeps_empty_rows ? TakeRunOrGap() : TakeAll());
      std::ranges::reverse(pieces_);
    }
    CellBlock piece = std::move(pieces_.back());
    pieces_.pop_back();
    return piece;
  }

  Result<std::optional<CellBlock>> NextOfSheet() {
    std::optional<CellBlock> block;
    if (top_blocks_.empty()) {
      ARROW_ASSIGN_OR_RAISE(block, rows_->Next());
    } else {
      block = std::move(top_blocks_.front());
      top_blocks_.pop_front();
    }
    if (!review_) return block;
    Remarks remarks;
    ARROW_RETURN_NOT_OK(block ? review_->Add(*block)
                              : review_->Finish(*rows_, converter_.origin.table, remarks));
    remarks.SayAll(context_);
    return block;
  }

  Result<std::optional<CellBlock>> NextBlock() {
    if (rows_) {
      ARROW_ASSIGN_OR_RAISE(std::optional<CellBlock> block, NextOfSheet());
      if (block) BlankNullValues(*block, *converter_.strings, options_);
      if (block && formatting_) {
        ARROW_RETURN_NOT_OK(
            formatting_->AddColumns(*block, split_.sources_of_added, split_.first_added_column));
      }
      return block;
    }
    KeptRows& kept = *cached_.rows;
    if (kept.blocks.empty()) return std::nullopt;
    CellBlock block = std::move(kept.blocks.front());
    kept.blocks.pop_front();
    kept.reservation.Release(block.ByteSize());
    return block;
  }

  [[nodiscard]] Status CheckColumns(const CellBlock& block) const {
    for (const CellColumn& column : block.columns) {
      if (column.position >= split_.first_column && column.position <= split_.last_column) continue;
      for (size_t row = 0; row < block.rows.size(); ++row) {
        if (kBlankKinds.Has(column.kind[row])) continue;
        return DataError("this cell lies outside the columns whose types are declared")
            .At({.row = block.rows[row], .sheet_column = column.position})
            .Remedy("leave it out with --columns or --range, or name its column in the header");
      }
    }
    return Status::OK();
  }

  [[nodiscard]] const DroppedRows& dropped() const {
    return rows_ ? rows_->dropped() : cached_.rows->dropped;
  }

  void TallyRepeatedHeaders() {
    const std::vector<int64_t>& rows = dropped().headers;
    if (tallied_headers_ == rows.size()) return;
    Place place = converter_.origin.table;
    place.row = rows[tallied_headers_];
    context_.Tally(
        Severity::kNote, table::kRepeatedHeaders, place,
        static_cast<int64_t>(rows.size() - std::exchange(tallied_headers_, rows.size())));
  }

  /// Counts the rows from `first` to just above `end`, except those that have a message of their
  /// own.
  void TallyGap(int32_t first, int32_t end) {
    // A gap can have a billion rows, so only the others are visited.
    std::set<int64_t> others;
    const auto add = [&](const auto& rows) {
      others.insert(std::ranges::lower_bound(rows, first), std::ranges::lower_bound(rows, end));
    };
    add(split_.totals);
    add(dropped().headers);
    add(dropped().struck);
    const int64_t count = end - first - std::ssize(others);
    if (count == 0) return;
    Place place = converter_.origin.table;
    place.row = first;
    while (others.contains(place.row)) ++place.row;
    context_.Tally(Severity::kNote,
                   options_.skips_hidden_rows ? "hidden or empty rows skipped"
                                              : "empty rows skipped (see --keep-empty-rows)",
                   place, count);
  }

  CellBlock TakeAll() {
    CellBlock block = *std::exchange(current_, std::nullopt);
    for (const int32_t row : block.rows) {
      if (row > next_row_ && has_rows_) TallyGap(next_row_, row);
      next_row_ = row + 1;
      has_rows_ = true;
    }
    return block;
  }

  /// Returns the next consecutive rows of the current block, or else the empty rows before them.
  CellBlock TakeRunOrGap() {
    const std::vector<int32_t>& rows = current_->rows;
    if (rows[used_rows_] > next_row_) {
      CellBlock gap;
      gap.rows.resize(std::min(rows[used_rows_] - next_row_, kEmptyRowsPerBlock));
      std::ranges::iota(gap.rows, next_row_);
      next_row_ = gap.rows.back() + 1;
      return gap;
    }
    const size_t first = used_rows_;
    for (; used_rows_ < rows.size() && rows[used_rows_] == next_row_; ++used_rows_) ++next_row_;
    CellBlock run = current_->Slice(first, used_rows_ - first);
    if (used_rows_ == rows.size()) current_.reset();
    return run;
  }

  SheetSplit split_;
  SheetCache cached_;
  BlockConverter converter_;
  TableOptions options_;
  Context& context_;
  ProgressMeter meter_;
  std::unique_ptr<SheetRows> rows_;  ///< Null if planning kept the rows.
  std::unique_ptr<SheetFormatting> formatting_;
  std::optional<SheetView> view_;
  std::optional<SheetReview> review_;
  std::deque<CellBlock> top_blocks_;  ///< These blocks were read ahead for the review.
  std::optional<CellBlock> current_;
  size_t used_rows_ = 0;
  size_t tallied_headers_ = 0;
  std::vector<CellBlock> pieces_;  ///< The pieces are in reverse order.
  int32_t next_row_;
  bool has_rows_;  ///< Empty rows are counted only after the first row.
  bool ended_ = false;
  TaskQueue<Result<Batch>> batches_;
};

}  // namespace

std::string SheetSplit::Serialize() const {
  WireWriter out;
  out.Text(path).Integer(static_cast<int64_t>(file)).Integer(static_cast<int64_t>(sheet));
  out.Text(sheet_name).Integer(static_cast<int64_t>(ordinal));
  out.Integer(range.first.row).Integer(range.first.column);
  out.Integer(range.last.row).Integer(range.last.column);
  out.Integer(has_header ? 1 : 0).Integer(first_column).Integer(last_column);
  out.Integer(std::ssize(sheet_columns));
  for (const int32_t column : sheet_columns) out.Integer(column);
  out.Integer(std::ssize(notations));
  for (const std::string& notation : notations) out.Text(notation);
  out.Integer(std::ssize(totals));
  for (const int64_t row : totals) out.Integer(row);
  out.Integer(is_reviewed ? 1 : 0).Integer(sorts_cells ? 1 : 0);
  out.Integer(first_added_column).Integer(std::ssize(sources_of_added));
  for (const int32_t column : sources_of_added) out.Integer(column);
  out.Integer(std::ssize(filled_columns));
  for (const int32_t column : filled_columns) out.Integer(column);
  header.Write(out);
  return out.Finish();
}

Result<SheetSplit> SheetSplit::Deserialize(std::string_view bytes) {
  WireReader in(bytes);
  const auto small = [&in] { return static_cast<int32_t>(in.Integer()); };
  SheetSplit split{.path = in.Text(),
                   .file = static_cast<size_t>(in.Integer()),
                   .sheet = static_cast<size_t>(in.Integer()),
                   .sheet_name = in.Text(),
                   .ordinal = static_cast<size_t>(in.Integer()),
                   .range = {{small(), small()}, {small(), small()}},
                   .has_header = in.Integer() != 0,
                   .first_column = small(),
                   .last_column = small()};
  split.sheet_columns.resize(in.Count());
  std::ranges::generate(split.sheet_columns, small);
  split.notations.resize(in.Count());
  for (std::string& notation : split.notations) notation = in.Text();
  split.totals.resize(in.Count());
  std::ranges::generate(split.totals, small);
  split.is_reviewed = in.Integer() != 0;
  split.sorts_cells = in.Integer() != 0;
  split.first_added_column = small();
  split.sources_of_added.resize(in.Count());
  std::ranges::generate(split.sources_of_added, small);
  split.filled_columns.resize(in.Count());
  std::ranges::generate(split.filled_columns, small);
  split.header = table::RepeatedHeader::Read(in);
  ARROW_RETURN_NOT_OK(in.Finish());
  return split;
}

Result<std::unique_ptr<SplitReader>> ReadSheetSplit(SheetSplit split, SheetCache cached,
                                                    BlockConverter converter,
                                                    const TableOptions& options) {
  auto reader = std::make_unique<SheetSplitReader>(std::move(split), std::move(cached),
                                                   std::move(converter), options);
  ARROW_RETURN_NOT_OK(reader->Start());
  return reader;
}

}  // namespace rowferry
