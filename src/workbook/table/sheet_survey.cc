#include "workbook/table/sheet_survey.h"

#include <algorithm>

#include "core/columns.h"
#include "core/header_finder.h"
#include "workbook/cell_text.h"
#include "workbook/table/sheet_rows.h"

namespace rowferry {
namespace {

std::vector<RowOutline> Outline(const std::deque<CellBlock>& blocks) {
  std::vector<RowOutline> outlines;
  for (const CellBlock& block : blocks) {
    for (size_t row = 0; row < block.rows.size() && outlines.size() < kHeaderSearchRows; ++row) {
      RowOutline& outline = outlines.emplace_back(block.rows[row]);
      for (const CellColumn& column : block.columns) {
        if (kBlankKinds.Has(column.kind[row])) continue;
        if (outline.filled++ == 0) outline.first_column = column.position;
        if (kTextKinds.Has(column.kind[row])) ++outline.texts;
      }
    }
  }
  return outlines;
}

/// Whether the request declares the type of each of `names` that it needs, and needs no other.
bool DeclaresAllTypes(const ScanRequest& request, std::span<const std::string> names,
                      bool has_fixed_columns) {
  std::vector<bool> declared(names.size());
  for (const ScanRequest::DeclaredType& type : request.types) {
    // A column without a name may still turn up, and `*` is meant for that one too.
    if (type.column == "*") {
      if (has_fixed_columns || !request.columns.empty()) declared.assign(names.size(), true);
      continue;
    }
    const Result<int> position = FindColumn(names, type.column, "");
    if (!position.ok()) return false;
    declared[*position] = true;
  }
  const Result<std::vector<int>> needed = request.NeededColumns(names);
  return needed.ok() && std::ranges::all_of(*needed, [&](int i) { return declared[i]; });
}

class Surveyor {
 public:
  Surveyor(Workbook& workbook, const SurveyRequest& request, Context& context)
      : workbook_(workbook), request_(request), options_(request.options), context_(context) {
    survey_.first_row = options_.range.first.row;
    survey_.kept = std::make_unique<KeptRows>(context.memory());
  }

  Result<SheetSurvey> Run(size_t sheet) {
    ARROW_ASSIGN_OR_RAISE(rows_, SheetRows::Open(workbook_, sheet, options_.range));
    if (request_.scan.types.empty()) ARROW_RETURN_NOT_OK(ReadAhead());
    ARROW_ASSIGN_OR_RAISE(strings_, workbook_.Strings());
    ARROW_ASSIGN_OR_RAISE(std::deque<CellBlock> top, ReadTop());
    if (options_.has_header) ARROW_RETURN_NOT_OK(TakeHeader(top));
    const bool is_short = top.empty() || top.back().progress == 1;
    for (CellBlock& block : top) Add(std::move(block));
    top.clear();
    if (!is_short && !request_.scan.types.empty()) {
      Name();
      if (DeclaresAllTypes(request_.scan, survey_.names, options_.has_fixed_columns())) {
        survey_.kept.reset();
        return std::move(survey_);
      }
    }
    while (true) {
      ARROW_ASSIGN_OR_RAISE(std::optional<CellBlock> block, rows_->Next());
      if (!block) break;
      Add(*std::move(block));
    }
    Name();
    survey_.rows =
        options_.keeps_empty_rows ? std::max(last_row_ + 1 - survey_.first_row, 0) : row_count_;
    return std::move(survey_);
  }

 private:
  Status ReadAhead() {
    return rows_->ReadAhead([this](const CellBlock& block) {
      request_.on_progress(block.progress);
      return survey_.kept->reservation.TryGrow(block.ByteSize(), request_.keeping_ceiling);
    });
  }

  Result<std::deque<CellBlock>> ReadTop() {
    std::deque<CellBlock> top;
    for (size_t rows = 0; rows < kHeaderSearchRows; rows += top.back().rows.size()) {
      ARROW_ASSIGN_OR_RAISE(std::optional<CellBlock> block, rows_->Next());
      if (!block) break;
      top.push_back(*std::move(block));
    }
    return top;
  }

  /// Removes the header, and any title above it, from `top`.
  Status TakeHeader(std::deque<CellBlock>& top) {
    if (options_.header_is_in_first_row &&
        (top.empty() || top.front().rows.front() != survey_.first_row)) {
      return DataError("the row that --header-row names is empty").At({.row = survey_.first_row});
    }
    if (top.empty()) return Status::OK();
    const size_t title_rows = options_.may_have_title ? FindHeader(Outline(top)) : 0;
    Place title = request_.place;
    title.row = top.front().rows.front();
    size_t row = title_rows;
    for (; row >= top.front().rows.size(); top.pop_front()) row -= top.front().rows.size();

    CellBlock& block = top.front();
    survey_.first_row = block.rows[row] + 1;
    context_.Tally(Severity::kNote,
                   fmt::format("row {} is taken as the header (see --header-row); title rows "
                               "skipped above it",
                               block.rows[row]),
                   title, static_cast<int64_t>(title_rows));
    StringLookup lookup(*strings_);
    for (const CellColumn& column : block.columns) {
      if (kBlankKinds.Has(column.kind[row])) continue;
      Include(column.position);
      AppendCellText(column[row], block, lookup, header_[column.position]);
    }
    block = block.Slice(row + 1, block.rows.size() - row - 1);
    return lookup.status();
  }

  void Include(int32_t position) {
    first_column_ = std::min(first_column_, position);
    if (position < std::ssize(header_)) return;
    header_.resize(position + 1);
    profiles_.resize(position + 1);
  }

  void Add(CellBlock block) {
    if (block.rows.empty()) return;
    request_.on_progress(block.progress);
    for (const CellColumn& column : block.columns) {
      if (!column.kinds.IsWithin(kBlankKinds)) Include(column.position);
    }
    BlankNullValues(block, *strings_, options_);
    for (const CellColumn& column : block.columns) {
      if (column.position < std::ssize(profiles_)) profiles_[column.position].Add(column, block);
    }
    row_count_ += std::ssize(block.rows);
    last_row_ = block.rows.back();
    Keep(std::move(block));
  }

  void Keep(CellBlock block) {
    if (!survey_.kept) return;
    kept_bytes_ += block.ByteSize();
    Reservation& reservation = survey_.kept->reservation;
    const int64_t more = std::max<int64_t>(kept_bytes_ - reservation.bytes(), 0);
    if (reservation.TryGrow(more, request_.keeping_ceiling)) {
      survey_.kept->blocks.push_back(std::move(block));
    } else {
      survey_.kept.reset();
    }
  }

  void Name() {
    if (options_.has_fixed_columns()) {
      Include(options_.range.first.column);
      Include(options_.range.last.column);
    }
    if (header_.empty()) return;
    survey_.first_column = first_column_;
    survey_.names = NameColumns(std::span(header_).subspan(first_column_), first_column_);
    survey_.profiles.assign(profiles_.begin() + first_column_, profiles_.end());
  }

  Workbook& workbook_;
  const SurveyRequest& request_;
  const TableOptions& options_;
  Context& context_;
  std::unique_ptr<SheetRows> rows_;
  std::shared_ptr<const SharedStrings> strings_;
  SheetSurvey survey_;
  int32_t first_column_ = kSheetColumns;
  std::vector<std::string> header_;  ///< By position in the sheet, like the profiles.
  std::vector<ColumnProfile> profiles_;
  int64_t row_count_ = 0;
  int32_t last_row_ = 0;
  int64_t kept_bytes_ = 0;
};

}  // namespace

Result<SheetSurvey> SurveySheet(Workbook& workbook, size_t sheet, const SurveyRequest& request,
                                Context& context) {
  return At(request.place, Surveyor(workbook, request, context).Run(sheet));
}

}  // namespace rowferry
