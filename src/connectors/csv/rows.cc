#include "connectors/csv/rows.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>

#include "core/common_options.h"
#include "core/text.h"
#include "core/values/format.h"
#include "core/values/scalar_text.h"
#include "text/delimited/survey.h"

namespace rowferry::csv {
namespace {

bool HoldsBlanks(const arrow::DataType& type) {
  if (type.id() == arrow::Type::DICTIONARY) {
    return HoldsBlanks(*static_cast<const arrow::DictionaryType&>(type).value_type());
  }
  return arrow::is_base_binary_like(type.id()) || arrow::is_binary_view_like(type.id());
}

// Counts rows of one kind in a block, to be said at the end of the run.
struct RowTally {
  int64_t count = 0;
  int64_t first_line = 0;

  void Add(int64_t line) {
    if (count++ == 0) first_line = line;
  }
};

class Decoder final : public RowDecoder {
 public:
  Decoder(FilePlan file, const arrow::Schema& schema, Context& context)
      : file_(std::move(file)),
        null_values_(context.options().List(kNullValue)),
        context_(context) {
    for (size_t i = 0; i < file_.targets.size(); ++i) {
      const int target = file_.targets[i];
      if (target < 0) continue;
      columns_.push_back({i, target, HoldsBlanks(*schema.field(target)->type())});
    }
  }

  [[nodiscard]] size_t Cut(std::string_view text) const override {
    return CutAfterLastRow(text, file_.layout.dialect);
  }

  Status Decode(TextBlock& block, BatchBuilder& rows) const override {
    if (block.start == 0) ARROW_RETURN_NOT_OK(CheckEncoding(block));
    const Layout& layout = file_.layout;
    RowScanner row(block, layout.dialect);
    RowTally short_rows;
    RowTally empty_rows;
    while (!rows.is_full() && row.Next()) {
      if (layout.Skips(row)) {
        if (Layout::IsEmptyRow(row)) empty_rows.Add(row.line());
        continue;
      }
      rows.StartRow(row.line());
      if (!layout.Fits(row)) {
        rows.RefuseRow(layout.Misfit(row), row.text());
        continue;
      }
      const auto fields = layout.TableFields(row);
      if (fields.size() < layout.names.size()) short_rows.Add(row.line());
      AppendRow(fields, rows);
    }
    row.Consume(block);
    Tally(Severity::kWarning, "rows with fewer values than columns, filled with nulls", short_rows);
    Tally(Severity::kNote, "empty rows skipped (see --keep-empty-rows)", empty_rows);
    return Status::OK();
  }

 private:
  struct Column {
    size_t field;
    int target;
    bool holds_blanks;
  };

  [[nodiscard]] bool IsNull(const Field& field, const Column& column) const {
    const bool is_blank =
        column.holds_blanks ? field.text.empty() && !field.quoted : TrimValue(field.text).empty();
    return is_blank || (!null_values_.empty() && IsNullValue(field.text, null_values_));
  }

  void AppendRow(std::span<const Field> fields, BatchBuilder& rows) const {
    for (const Column& column : columns_) {
      TextParser& parser = rows.parser(column.target);
      if (column.field >= fields.size() || IsNull(fields[column.field], column)) {
        parser.AppendNull();
      } else if (auto cause = parser.Append(fields[column.field].text)) {
        std::string json;
        AppendJsonString(fields[column.field].text, json);
        rows.RefuseValue(column.target, std::move(*cause), std::move(json));
      }
    }
  }

  void Tally(Severity severity, const std::string& what, const RowTally& tally) const {
    context_.Tally(severity, what,
                   {.location = file_.path, .row = tally.first_line, .row_is_line = true},
                   tally.count);
  }

  FilePlan file_;
  std::vector<Column> columns_;
  std::vector<std::string> null_values_;
  Context& context_;
};

}  // namespace

std::string FilePlan::Serialize() const {
  WireWriter wire;
  wire.Text(path);
  layout.Write(wire);
  for (size_t i = 0; i < targets.size(); ++i) {
    wire.Integer(targets[i])
        .Integer(static_cast<int64_t>(notations[i].date_order))
        .Integer(notations[i].decimal_mark);
  }
  return wire.Finish();
}

Result<FilePlan> FilePlan::Deserialize(std::string_view bytes, int plan_columns) {
  WireReader wire(bytes);
  FilePlan file{.path = wire.Text(), .layout = Layout::Read(wire)};
  for (size_t i = 0; i < file.layout.names.size(); ++i) {
    file.targets.push_back(static_cast<int>(wire.Integer()));
    if (file.targets.back() >= plan_columns) return DataError("a split does not fit its plan");
    file.notations.push_back({.date_order = static_cast<DateOrder>(wire.Integer()),
                              .decimal_mark = static_cast<char>(wire.Integer())});
  }
  ARROW_RETURN_NOT_OK(wire.Finish());
  return file;
}

std::unique_ptr<RowDecoder> MakeDecoder(FilePlan file, const arrow::Schema& schema,
                                        Context& context) {
  return std::make_unique<Decoder>(std::move(file), schema, context);
}

}  // namespace rowferry::csv
