#include "connectors/workbook/sources.h"

#include <arrow/array/builder_binary.h>
#include <arrow/array/util.h>
#include <arrow/record_batch.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "options/common_options.h"
#include "workbook/calculation/calculating_workbook.h"
#include "workbook/table/cell_walk.h"
#include "workbook/table/piece_queue.h"
#include "workbook/table/sheet_choice.h"

namespace rowferry {
namespace {

constexpr std::array kColumnNames{"sheet",   "address", "type",  "value", "text",
                                  "formula", "comment", "array", "link",  "fill",
                                  "bold",    "strike",  "indent"};
constexpr int64_t kOffsetBytes = 4;

Status PadWithNulls(arrow::StringBuilder& builder, int64_t length) {
  return builder.length() == length ? Status::OK() : builder.AppendNulls(length - builder.length());
}

/// Turns a run of cells into rows, as a job of a PieceQueue.
class RowsOfRun {
 public:
  RowsOfRun(std::unique_ptr<CellRun> run, std::string sheet, std::shared_ptr<arrow::Schema> schema)
      : run_(std::move(run)), sheet_(std::move(sheet)), schema_(std::move(schema)) {
    for (const auto& field : schema_->fields()) {
      wanted_.push_back(std::ranges::find(kColumnNames, field->name()) - kColumnNames.begin());
    }
  }

  Result<std::shared_ptr<arrow::RecordBatch>> Take() {
    std::vector<arrow::StringBuilder> builders(wanted_.size());
    int64_t rows = 0;
    for (int64_t bytes = 0; std::cmp_less(bytes, kJobPieceBytes); ++rows) {
      const WholeCell* cell = run_->Next();
      if (cell == nullptr) break;
      using Value = std::optional<std::string_view>;
      const std::string address = cell->address.ToString();
      const Appearance& look = cell->appearance;
      const std::string fill = look.fill ? FormatColour(*look.fill) : std::string();
      const std::string indent = look.indent > 0 ? std::to_string(look.indent) : std::string();
      const auto unless_empty = [](std::string_view text) { return text.empty() ? Value() : text; };
      const std::array<Value, kColumnNames.size()> values{
          sheet_,
          address,
          cell->type,
          cell->type == "empty" ? Value() : cell->value,
          cell->text,
          unless_empty(cell->formula),
          cell->comment,
          unless_empty(cell->array),
          unless_empty(cell->link),
          unless_empty(fill),
          look.bold ? "true" : Value(),
          look.strike ? "true" : Value(),
          unless_empty(indent)};
      for (size_t i = 0; i < wanted_.size(); ++i) {
        const Value& value = values[wanted_[i]];
        if (!value) continue;
        ARROW_RETURN_NOT_OK(PadWithNulls(builders[i], rows));
        ARROW_RETURN_NOT_OK(builders[i].Append(*value));
        bytes += std::ssize(*value);
      }
      bytes += std::ssize(wanted_) * kOffsetBytes;
    }
    // Most columns are null throughout, and share one array.
    ARROW_ASSIGN_OR_RAISE(const auto nulls, arrow::MakeArrayOfNull(arrow::utf8(), rows));
    arrow::ArrayVector columns;
    for (arrow::StringBuilder& builder : builders) {
      if (builder.length() == 0) {
        columns.push_back(nulls);
        continue;
      }
      ARROW_RETURN_NOT_OK(PadWithNulls(builder, rows));
      ARROW_ASSIGN_OR_RAISE(columns.emplace_back(), builder.Finish());
    }
    ARROW_RETURN_NOT_OK(run_->status());
    return arrow::RecordBatch::Make(schema_, rows, std::move(columns));
  }
  [[nodiscard]] bool done() const { return run_->done(); }
  [[nodiscard]] int64_t bytes() const { return run_->bytes(); }

 private:
  std::unique_ptr<CellRun> run_;
  std::string sheet_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<size_t> wanted_;  ///< Holds each field's index in kColumnNames.
};

class CellsReader final : public SplitReader {
 public:
  CellsReader(std::unique_ptr<Workbook> workbook, std::vector<size_t> sheets, std::string path,
              std::shared_ptr<arrow::Schema> schema, Context& context)
      : workbook_(std::move(workbook)),
        sheets_(std::move(sheets)),
        place_{.location = std::move(path)},
        schema_(std::move(schema)),
        context_(context) {}

  Result<std::optional<Batch>> Next() override {
    while (pieces_ || next_sheet_ < sheets_.size()) {
      if (!pieces_) ARROW_RETURN_NOT_OK(OpenSheet(sheets_[next_sheet_++]));
      ARROW_ASSIGN_OR_RAISE(auto rows, At(place_, pieces_->Next()));
      if (!rows) {
        pieces_.reset();
        continue;
      }
      const int64_t first = std::exchange(cells_before_, cells_before_ + (*rows)->num_rows()) + 1;
      return Batch{.rows = *std::move(rows), .origin = {place_, first}};
    }
    return std::nullopt;
  }

 private:
  Status OpenSheet(size_t sheet) {
    place_.sheet = workbook_->sheets()[sheet].name;
    cells_before_ = 0;
    const auto wants = [this](const char* name) { return schema_->GetFieldIndex(name) >= 0; };
    const CellWalk::Extras extras{
        .links = wants("link"),
        .appearances = wants("fill") || wants("bold") || wants("strike") || wants("indent"),
        .values_of_numbers = wants("value")};
    ARROW_ASSIGN_OR_RAISE(walk_, At(place_, CellWalk::Open(*workbook_, sheet, extras, context_)));
    pieces_.emplace(
        [this]() -> Result<std::unique_ptr<RowsOfRun>> {
          ARROW_ASSIGN_OR_RAISE(auto run, walk_->NextRun());
          return run ? std::make_unique<RowsOfRun>(std::move(run), place_.sheet, schema_) : nullptr;
        },
        context_);
    return Status::OK();
  }

  std::unique_ptr<Workbook> workbook_;
  std::vector<size_t> sheets_;
  Place place_;
  std::shared_ptr<arrow::Schema> schema_;
  Context& context_;
  size_t next_sheet_ = 0;
  int64_t cells_before_ = 0;
  std::unique_ptr<CellWalk> walk_;
  std::optional<PieceQueue<RowsOfRun, std::shared_ptr<arrow::RecordBatch>>> pieces_;
};

class CellsSource final : public Source {
 public:
  CellsSource(SourceArguments arguments, SheetChooser chooser, Context& context)
      : arguments_(std::move(arguments)), chooser_(std::move(chooser)), context_(context) {}

  Result<Plan> MakePlan() override {
    arrow::FieldVector fields;
    const std::vector<std::string> names(kColumnNames.begin(), kColumnNames.end());
    ARROW_ASSIGN_OR_RAISE(const std::vector<int> needed, arguments_.request.NeededColumns(names));
    for (const int column : needed) fields.push_back(arrow::field(names[column], arrow::utf8()));
    Plan plan{.schema = arrow::schema(std::move(fields)), .checked_skipped = true};
    for (const auto& file : arguments_.files) {
      plan.splits.push_back({.file = file->path(), .detail = file->path()});
    }
    return plan;
  }

  Result<std::unique_ptr<SplitReader>> Read(const Plan& plan, size_t split) override {
    const Place place{.location = plan.splits[split].detail};
    if (split >= arguments_.files.size() || arguments_.files[split]->path() != place.location) {
      return DataError("the source's files have changed since the run began").At(place);
    }
    ARROW_ASSIGN_OR_RAISE(auto workbook, OpenWorkbook(*arguments_.files[split], context_));
    ARROW_ASSIGN_OR_RAISE(std::vector<size_t> sheets, At(place, ChooseSheets(*workbook, place)));
    return std::make_unique<CellsReader>(std::move(workbook), std::move(sheets), place.location,
                                         plan.schema, context_);
  }

  Status Describe(nlohmann::ordered_json& facts) override {
    return DescribeWorkbooks(arguments_.files, facts, context_);
  }

 private:
  Result<std::vector<size_t>> ChooseSheets(Workbook& workbook, const Place& place) const {
    ARROW_ASSIGN_OR_RAISE(const bool is_wanted, chooser_.Wants(workbook));
    if (!is_wanted) {
      context_.Tally(Severity::kNote, "workbooks that do not match --property", place);
      return std::vector<size_t>();
    }
    ARROW_ASSIGN_OR_RAISE(const auto named, chooser_.NamedSheets(workbook));
    std::vector<size_t> all(workbook.sheets().size());
    std::ranges::iota(all, 0);
    return named.value_or(all);
  }

  SourceArguments arguments_;
  SheetChooser chooser_;
  Context& context_;
};

}  // namespace

Result<std::unique_ptr<Source>> MakeCellsSource(SourceArguments arguments, Context& context) {
  ARROW_RETURN_NOT_OK(CheckExcludes(context.options(), kCells,
                                    {&kTable,
                                     &kRange,
                                     &kHeader,
                                     &kHeaderRow,
                                     &kHeaderHeight,
                                     &kHeaderPattern,
                                     &kHeaderReplacement,
                                     &kSkipRows,
                                     &kSkipFooter,
                                     &kSkipTotals,
                                     &kSkipHiddenRows,
                                     &kKeepEmptyRows,
                                     &kFillMerged,
                                     &kNullValue,
                                     &kErrorCells,
                                     &kDisplayText,
                                     &kKeepLeadingZeros,
                                     &kSkipBadFiles,
                                     &kLaterSheetsFrom,
                                     &kHeaderWith,
                                     &kStopAtBlankRow,
                                     &kTableNumber,
                                     &kSkipStruckRows,
                                     &kAddLink,
                                     &kAddColour,
                                     &kAddIndent}));
  ARROW_ASSIGN_OR_RAISE(SheetChooser chooser, SheetChooser::From(context.options()));
  return std::make_unique<CellsSource>(std::move(arguments), std::move(chooser), context);
}

}  // namespace rowferry
