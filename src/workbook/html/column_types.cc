#include "workbook/html/column_types.h"

#include <deque>

#include "core/header_finder.h"
#include "core/values/scalar_text.h"
#include "workbook/html/cell_content.h"

namespace rowferry {
namespace {

std::string_view TextOf(const ParsedRows& parsed, Cell cell) {
  return std::string_view(parsed.text).substr(cell.payload >> 32, cell.payload & UINT32_MAX);
}

bool LooksLikeValue(std::string_view text) {
  std::string plain;
  Moment moment;
  const Problem problem = ReadMoment(text, DateOrder::kUnknown, moment);
  return problem == nullptr || problem == kAmbiguousDate || ToPlainNumber(text, '.', plain) ||
         ToPlainNumber(text, ',', plain);
}

}  // namespace

class ColumnSurvey {
 public:
  ColumnSurvey(const TableOptions& options, Context& context)
      : options_(options), context_(context) {
    types_.null_values_ = options.null_values;
  }

  Status Add(const std::shared_ptr<const ParsedRows>& parsed) {
    for (const ParsedRows::Row& row : parsed->rows) {
      const CellRange& range = options_.area.range;
      if (row.number < range.first.row || row.number > range.last.row) continue;
      if (row.hidden && options_.skips_hidden_rows) continue;
      auto cells = std::span(parsed->cells).subspan(row.first_cell, row.end_cell - row.first_cell);
      while (!cells.empty() && cells.front().column < range.first.column) cells = cells.subspan(1);
      while (!cells.empty() && cells.back().column > range.last.column)
        cells = cells.first(cells.size() - 1);
      if (!cells.empty()) waiting_.push_back({parsed, row.number, cells});
    }
    if (!has_header_ && waiting_.size() < kHeaderSearchRows + options_.footer_rows)
      return Status::OK();
    return JudgeWaiting();
  }

  Result<ColumnTypes> Finish(const std::string& path) && {
    ARROW_RETURN_NOT_OK(JudgeWaiting());
    ARROW_ASSIGN_OR_RAISE(const auto requests, RequestsOf(names_, context_.options()));
    for (size_t i = 0; i < names_.size(); ++i) {
      if (requests[i].is_text || has_declared_text_[i]) survey_.columns[i] = {};
      survey_.columns[i].SetLocation(path, /*in_lines=*/false);
    }
    if (!names_.empty()) DecideColumns(survey_, names_, requests, types_.columns_, context_);
    return std::move(types_);
  }

 private:
  struct Row {
    std::shared_ptr<const ParsedRows> parsed;
    int64_t number;
    std::span<const ParsedRows::Entry> cells;
  };

  static RowOutline OutlineOf(const Row& row) {
    RowOutline outline{row.number, row.cells.front().column,
                       static_cast<int32_t>(row.cells.size())};
    for (const auto& [column, count, cell] : row.cells) {
      if (cell.kind == CellKind::kText ||
          (cell.kind == kUntypedText && !LooksLikeValue(TextOf(*row.parsed, cell)))) {
        ++outline.texts;
      }
    }
    return outline;
  }

  Status TakeHeader() {
    has_header_ = true;
    if (options_.area.header == TableArea::Header::kNone || waiting_.empty()) return Status::OK();
    std::vector<RowOutline> rows;
    for (size_t i = 0; i < std::min(waiting_.size(), kHeaderSearchRows); ++i) {
      rows.push_back(OutlineOf(waiting_[i]));
    }
    const bool is_placed = options_.area.header != TableArea::Header::kBelowTitle;
    size_t last = is_placed ? 0 : FindHeader(rows);
    for (size_t more = options_.header_height - 1; more > 0 && last + 1 < rows.size(); --more) {
      if (is_placed || rows[last + 1].texts == rows[last + 1].filled) ++last;
    }
    const Row& header = waiting_[last];
    for (const auto& [column, count, cell] : header.cells) {
      ARROW_RETURN_NOT_OK(Reach(column));
      if (!kTextKinds.Has(cell.kind)) continue;
      names_[column] = TextOf(*header.parsed, cell);
      ARROW_ASSIGN_OR_RAISE(types_.columns_[column].notation,
                            NotationOf(context_.options(), names_[column]));
    }
    types_.first_row_ = header.number + 1;
    waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<ptrdiff_t>(last) + 1);
    return Status::OK();
  }

  Status Reach(int32_t column) {
    while (std::ssize(names_) <= column) {
      names_.push_back(ColumnLetters(static_cast<int32_t>(names_.size())));
      ARROW_ASSIGN_OR_RAISE(types_.columns_.emplace_back().notation,
                            NotationOf(context_.options(), names_.back()));
      survey_.columns.emplace_back();
      has_declared_text_.push_back(false);
    }
    return Status::OK();
  }

  Status JudgeWaiting() {
    if (!has_header_) {
      types_.first_row_ = options_.area.range.first.row;
      ARROW_RETURN_NOT_OK(TakeHeader());
    }
    for (; waiting_.size() > options_.footer_rows; waiting_.pop_front()) {
      const Row& row = waiting_.front();
      ARROW_RETURN_NOT_OK(Reach(row.cells.back().column));
      types_.last_row_ = row.number;
      for (const auto& [column, count, cell] : row.cells) {
        if (!kTextKinds.Has(cell.kind)) continue;
        const std::string_view text = TrimValue(TextOf(*row.parsed, cell));
        if (text.empty() || csv::IsNullValue(text, options_.null_values)) continue;
        if (cell.kind == kUntypedText) {
          survey_.columns[column].AddField(text, types_.columns_[column].notation, row.number);
        } else {
          has_declared_text_[column] = true;
        }
      }
    }
    return Status::OK();
  }

  const TableOptions& options_;
  Context& context_;
  ColumnTypes types_;
  std::deque<Row> waiting_;  ///< They may yet be a title or a footer.
  bool has_header_ = false;
  std::vector<std::string> names_;
  std::vector<bool> has_declared_text_;
  csv::Survey survey_;
};

Result<ColumnTypes> ColumnTypes::Survey(RowSource& rows, const TableOptions& options,
                                        const std::string& path, Context& context) {
  ColumnSurvey survey(options, context);
  while (true) {
    ARROW_ASSIGN_OR_RAISE(std::optional<ParsedRows> parsed, rows.Next());
    if (!parsed) return std::move(survey).Finish(path);
    ARROW_RETURN_NOT_OK(survey.Add(std::make_shared<ParsedRows>(*std::move(parsed))));
  }
}

void ColumnTypes::Apply(ParsedRows& parsed) const {
  for (const ParsedRows::Row& row : parsed.rows) {
    const bool is_judged = row.number >= first_row_ && row.number <= last_row_;
    for (size_t i = row.first_cell; i < row.end_cell; ++i) {
      auto& [column, count, cell] = parsed.cells[i];
      if (cell.kind != kUntypedText) continue;
      cell.kind = CellKind::kText;
      if (!is_judged || column >= std::ssize(columns_) || columns_[column].kind == CellKind::kText)
        continue;
      const std::string_view text = TrimValue(TextOf(parsed, cell));
      if (text.empty() || csv::IsNullValue(text, null_values_)) continue;
      cell = TypedCell(text, columns_[column]).value_or(cell);
    }
  }
}

}  // namespace rowferry
