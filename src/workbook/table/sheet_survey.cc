#include "workbook/table/sheet_survey.h"

#include <algorithm>

#include "core/columns.h"
#include "core/header_finder.h"
#include "core/text.h"
#include "workbook/table/advice.h"
#include "workbook/table/header.h"
#include "workbook/table/sheet_rows.h"
#include "workbook/table/totals.h"

namespace rowferry {
namespace {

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
    if (position.ok()) {
      declared[*position] = true;
    } else if (!type.is_pinned) {
      return false;
    }
  }
  const Result<std::vector<int>> needed = request.NeededColumns(names);
  return needed.ok() && std::ranges::all_of(*needed, [&](int i) { return declared[i]; });
}

class Surveyor {
 public:
  Surveyor(Workbook& workbook, const SurveyRequest& request, Context& context)
      : workbook_(workbook),
        request_(request),
        options_(request.options),
        area_(request.area),
        context_(context) {
    survey_.first_row = area_.range.first.row;
    survey_.kept = std::make_unique<KeptRows>(context.memory());
  }

  Result<SheetSurvey> Run() {
    ARROW_ASSIGN_OR_RAISE(rows_,
                          SheetRows::Open(workbook_, area_.sheet, area_.range, options_, context_));
    if (request_.scan.types.empty()) ARROW_RETURN_NOT_OK(ReadAhead());
    ARROW_ASSIGN_OR_RAISE(strings_, workbook_.Strings());
    ARROW_ASSIGN_OR_RAISE(std::deque<CellBlock> top, ReadTop());
    const bool is_short = top.empty() || top.back().progress == 1;
    if (area_.header != TableArea::Header::kNone) ARROW_RETURN_NOT_OK(ReadHeader(top));
    if (!options_.reads_display_text) {
      ARROW_RETURN_NOT_OK(RemarkOnPaddedNumbers(workbook_, area_.sheet, area_.range, request_.place,
                                                request_.remarks));
      const auto data =
          std::ranges::find_if(top, [](const auto& each) { return !each.rows.empty(); });
      if (data != top.end() && request_.scan.types.empty()) {
        RemarkOnValuesAsText(*data, *strings_, request_.place, request_.remarks);
      }
    }
    for (CellBlock& block : top) Add(std::move(block));
    top.clear();
    // Only the end shows what has to be said of the totals.
    if (!is_short && !request_.reads_to_end && !options_.skips_totals &&
        !request_.scan.types.empty()) {
      Name();
      if (DeclaresAllTypes(request_.scan, survey_.names, area_.has_fixed_columns())) {
        survey_.kept.reset();
        return std::move(survey_);
      }
    }
    while (true) {
      ARROW_ASSIGN_OR_RAISE(std::optional<CellBlock> block, rows_->Next());
      if (!block) break;
      Add(*std::move(block));
    }
    RemarkOnTheEnd();
    const int32_t last_row = last_rows_.last_number();
    Name();
    survey_.rows =
        options_.keeps_empty_rows ? std::max(last_row + 1 - survey_.first_row, 0) : row_count_;
    return std::move(survey_);
  }

 private:
  Status ReadAhead() {
    return rows_->ReadAhead([this](const CellBlock& block) {
      request_.on_progress(block.progress);
      return survey_.kept->reservation.TryGrow(block.ByteSize(), request_.keeping_ceiling);
    });
  }

  void RemarkOnTheEnd() {
    const Place& place = request_.place;
    Remarks& remarks = request_.remarks;
    last_rows_.RemarkOnTotal(survey_.kept ? &survey_.kept->blocks : nullptr, *strings_, place,
                             remarks);
    last_rows_.RemarkOnFooter(rows_->first_footer_row(), *strings_, place, remarks);
    rows_->totals().Remark(place, remarks);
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

  Status ReadHeader(std::deque<CellBlock>& top) {
    if (area_.header == TableArea::Header::kFirst &&
        (top.empty() || top.front().rows.front() != survey_.first_row)) {
      return DataError("the row that --header-row names is empty").At({.row = survey_.first_row});
    }
    if (top.empty()) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(TableHeader header,
                          TakeHeader(top, area_, options_, rows_->merged_ranges(), *strings_));
    survey_.first_row = header.last_row + 1;
    for (auto& [position, name] : header.names) {
      Include(position);
      header_[position] = std::move(name);
    }
    if (header.title_rows == 0) return Status::OK();
    request_.remarks.Add(
        header.title_may_be_data ? Severity::kWarning : Severity::kNote, request_.place,
        fmt::format("row {} is taken as the header, and a title of {} above it, starting with {}, "
                    "is skipped; see --header-row",
                    header.first_row, Counted(header.title_rows, "row"), Quoted(header.title)));
    return Status::OK();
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
    last_rows_.Add(block);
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
    if (area_.has_fixed_columns()) {
      Include(area_.range.first.column);
      Include(area_.range.last.column);
    }
    if (header_.empty()) return;
    survey_.first_column = first_column_;
    survey_.names = NameColumns(std::span(header_).subspan(first_column_), first_column_);
    survey_.profiles.assign(profiles_.begin() + first_column_, profiles_.end());
  }

  Workbook& workbook_;
  const SurveyRequest& request_;
  const TableOptions& options_;
  const TableArea& area_;
  Context& context_;
  std::unique_ptr<SheetRows> rows_;
  std::shared_ptr<const SharedStrings> strings_;
  SheetSurvey survey_;
  int32_t first_column_ = kSheetColumns;
  std::vector<std::string> header_;  ///< By position in the sheet, like the profiles.
  std::vector<ColumnProfile> profiles_;
  int64_t row_count_ = 0;
  LastRows last_rows_;
  int64_t kept_bytes_ = 0;
};

}  // namespace

Result<SheetSurvey> SurveySheet(Workbook& workbook, const SurveyRequest& request,
                                Context& context) {
  return At(request.place, Surveyor(workbook, request, context).Run());
}

}  // namespace rowferry
