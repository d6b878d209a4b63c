#include "workbook/delimited/delimited.h"

#include <algorithm>
#include <deque>

#include "core/common_options.h"
#include "core/values/scalar_text.h"
#include "text/delimited/survey.h"
#include "text/text_table.h"
#include "workbook/block_builder.h"
#include "workbook/delimited/typed_text.h"
#include "workbook/table/table_options.h"
#include "workbook/table/totals.h"

namespace rowferry {
namespace {

// How the fields of a file become cells.
struct SheetReading {
  csv::Layout layout;
  std::vector<ColumnReading> columns;
  std::vector<std::string> null_values;
  int64_t bytes = 0;
};

class SheetReader final : public BlockReader {
 public:
  SheetReader(std::unique_ptr<TextBlockReader> text, const SheetReading& reading)
      : text_(std::move(text)), reading_(reading) {}

  Result<std::optional<CellBlock>> Next() override {
    while (ready_.empty() && more_) {
      ARROW_RETURN_NOT_OK(At({.location = text_->path()}, ReadBlock()));
    }
    if (ready_.empty()) return std::nullopt;
    CellBlock block = std::move(ready_.front());
    ready_.pop_front();
    return block;
  }

 private:
  Status ReadBlock() {
    const csv::Dialect& dialect = reading_.layout.dialect;
    ARROW_ASSIGN_OR_RAISE(const TextBlock block, text_->Next([&](std::string_view text) {
      return csv::CutAfterLastRow(text, dialect);
    }));
    more_ = !block.is_last;
    ARROW_RETURN_NOT_OK(csv::CheckEncoding(block));
    const size_t size = block.text().size();
    // A cell takes at least one byte and its delimiter.
    ARROW_ASSIGN_OR_RAISE(BlockBuilder cells, BlockBuilder::Make((size / 2) + 1, size));
    for (csv::RowScanner row(block, dialect); row.Next();) ARROW_RETURN_NOT_OK(AddRow(row, cells));
    ARROW_ASSIGN_OR_RAISE(std::vector<CellBlock> blocks, cells.Finish());
    bytes_ += static_cast<double>(size);
    for (CellBlock& made : blocks) {
      made.progress = std::min(1.0, bytes_ / static_cast<double>(reading_.bytes + 1));
      ready_.push_back(std::move(made));
    }
    return Status::OK();
  }

  Status AddRow(const csv::RowScanner& row, BlockBuilder& cells) {
    const csv::Layout& layout = reading_.layout;
    const Place place{.row = row.line(), .row_is_line = true};
    if (row.fault() != csv::RowScanner::Fault::kNone) return layout.Misfit(row);
    if (rows_ == std::numeric_limits<int32_t>::max()) {
      return DataError("a sheet cannot have so many rows").At(place).Remedy("pass --from csv");
    }
    cells.StartRow(++rows_, cells.cursor);
    if (row.line() == 1 && layout.has_sep_line) return Status::OK();
    const bool is_typed = row.line() >= layout.first_line && layout.Fits(row);
    const auto fields = row.fields();
    for (size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].text.empty() && !fields[i].quoted) continue;
      if (std::cmp_greater_equal(i, kSheetColumns)) {
        return DataError("a sheet cannot have so many columns").At(place).Remedy("pass --from csv");
      }
      const bool in_table = i >= layout.first_field && i - layout.first_field < layout.names.size();
      const ColumnReading* column =
          is_typed && in_table ? &reading_.columns[i - layout.first_field] : nullptr;
      cells.cursor.Add(static_cast<int32_t>(i), CellOf(fields[i].text, column, cells.cursor));
    }
    return Status::OK();
  }

  Cell CellOf(std::string_view text, const ColumnReading* column, BlockBuilder::Cursor& at) const {
    if (column != nullptr && column->kind != CellKind::kText &&
        !csv::IsNullValue(text, reading_.null_values)) {
      text = TrimValue(text);
      if (const auto cell = text.empty() ? std::nullopt : TypedCell(text, *column)) return *cell;
    }
    return at.TakeText(CellKind::kText, std::ranges::copy(text, at.text).out);
  }

  std::unique_ptr<TextBlockReader> text_;
  const SheetReading& reading_;
  std::deque<CellBlock> ready_;
  bool more_ = true;
  int32_t rows_ = 0;
  double bytes_ = 0;
};

bool IsPlainlyANumber(const csv::Field& field) {
  return std::ranges::any_of(field.text, IsDigit) &&
         field.text.find_first_not_of("0123456789.,- ") == std::string_view::npos;
}

class DelimitedWorkbook final : public Workbook {
 public:
  DelimitedWorkbook(InputFile& file, Context& context) : file_(file), context_(context) {}

  Status Survey() {
    ARROW_RETURN_NOT_OK(SpoolIfPipe(file_));
    ARROW_ASSIGN_OR_RAISE(const auto text, OpenText());
    ARROW_ASSIGN_OR_RAISE(reading_.layout, csv::Layout::Find(*text, file_.extension(), context_));
    reading_.null_values = context_.options().List(kNullValue);
    const std::vector<std::string>& names = reading_.layout.names;
    reading_.columns.resize(names.size());
    if (names.empty()) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(const auto requests, RequestsOf(names, context_.options()));
    std::vector<const Notation*> notations;
    for (size_t i = 0; i < names.size(); ++i) {
      ARROW_ASSIGN_OR_RAISE(reading_.columns[i].notation, NotationOf(context_.options(), names[i]));
      notations.push_back(requests[i].is_text ? nullptr : &reading_.columns[i].notation);
    }
    ARROW_ASSIGN_OR_RAISE(const std::vector<int64_t> left_out, LinesLeftOut());
    // Any number of workbooks may be open at once.
    const auto files = static_cast<size_t>(context_.pool().threads());
    ARROW_ASSIGN_OR_RAISE(
        auto survey, csv::Survey::Of(*text, reading_.layout, notations, files, context_, left_out));
    DecideColumns(survey, names, requests, reading_.columns, context_);
    reading_.bytes = survey.bytes;
    return Status::OK();
  }

  [[nodiscard]] std::string_view format() const override { return "csv"; }
  [[nodiscard]] const std::vector<SheetInfo>& sheets() const override { return sheets_; }

  Result<std::unique_ptr<BlockReader>> ReadSheet(size_t /*index*/,
                                                 SheetExtras /*extras*/) override {
    ARROW_ASSIGN_OR_RAISE(auto text, OpenText());
    return std::make_unique<SheetReader>(std::move(text), reading_);
  }

  Result<std::shared_ptr<const SharedStrings>> Strings() override {
    auto none = std::make_shared<SharedStrings>(0, context_);
    none->Finish();
    return none;
  }

 private:
  /// Of the totals and the footer that the table layer will drop, ascending.
  Result<std::vector<int64_t>> LinesLeftOut() {
    const bool skips_totals = context_.options().Flag(kSkipTotals);
    const int64_t footer_rows = context_.options().Integer(kSkipFooter);
    std::vector<int64_t> lines;
    if (!skips_totals && footer_rows == 0) return lines;
    const csv::Dialect& dialect = reading_.layout.dialect;
    const auto cut = [&](std::string_view text) { return csv::CutAfterLastRow(text, dialect); };
    const auto is_filled = [](const csv::Field& field) { return !field.text.empty(); };
    ARROW_ASSIGN_OR_RAISE(const auto text, OpenText());
    std::deque<int64_t> footer;
    for (bool more = true; more;) {
      ARROW_ASSIGN_OR_RAISE(const TextBlock block, text->Next(cut));
      more = !block.is_last;
      for (csv::RowScanner row(block, dialect); row.Next();) {
        const auto first = std::ranges::find_if(row.fields(), is_filled);
        if (first == row.fields().end()) continue;
        if (skips_totals && IsTotalLabel(Trim(first->text)) &&
            std::ranges::any_of(row.fields(), IsPlainlyANumber)) {
          lines.push_back(row.line());
          continue;
        }
        footer.push_back(row.line());
        if (std::ssize(footer) > footer_rows) footer.pop_front();
      }
    }
    lines.insert(lines.end(), footer.begin(), footer.end());
    std::ranges::sort(lines);
    return lines;
  }

  Result<std::unique_ptr<TextBlockReader>> OpenText() {
    return TextBlockReader::Open(file_, context_.options().Text(kEncoding), context_);
  }

  InputFile& file_;
  Context& context_;
  std::vector<SheetInfo> sheets_{{.name = "Sheet1"}};
  SheetReading reading_;
};

}  // namespace

Result<std::unique_ptr<Workbook>> OpenDelimited(InputFile& file, Context& context) {
  auto workbook = std::make_unique<DelimitedWorkbook>(file, context);
  ARROW_RETURN_NOT_OK(At({.location = file.path()}, workbook->Survey()));
  return std::unique_ptr<Workbook>(std::move(workbook));
}

}  // namespace rowferry
