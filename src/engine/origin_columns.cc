#include "engine/origin_columns.h"

#include <arrow/array/builder_primitive.h>
#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <simdutf.h>

#include "core/text.h"
#include "core/values/format.h"

namespace rowferry {
namespace {

/// A path may be in any encoding.
std::string AsText(const std::string& path) {
  return simdutf::validate_utf8(path.data(), path.size()) ? path : Printable(path);
}

Result<std::shared_ptr<arrow::Array>> Repeated(const std::string& text, int64_t rows) {
  if (text.empty()) return arrow::MakeArrayOfNull(arrow::utf8(), rows);
  return arrow::MakeArrayFromScalar(arrow::StringScalar(AsText(text)), rows);
}

Result<std::shared_ptr<arrow::Array>> RowNumbers(const Origin& origin, int64_t rows) {
  arrow::Int64Builder numbers;
  if (!origin.row_numbers.empty()) {
    ARROW_RETURN_NOT_OK(numbers.AppendValues(origin.row_numbers));
  } else if (origin.first_row == 0) {
    ARROW_RETURN_NOT_OK(numbers.AppendNulls(rows));
  } else {
    ARROW_RETURN_NOT_OK(numbers.Reserve(rows));
    for (int64_t row = 0; row < rows; ++row) numbers.UnsafeAppend(origin.first_row + row);
  }
  return numbers.Finish();
}

std::string Json(const std::string& text) {
  std::string json = text.empty() ? "null" : "";
  if (!text.empty()) AppendJsonString(AsText(text), json);
  return json;
}

}  // namespace

Result<std::shared_ptr<arrow::Schema>> WithOriginFields(const arrow::Schema& schema) {
  static const arrow::FieldVector kAdded{arrow::field("_file", arrow::utf8()),
                                         arrow::field("_sheet", arrow::utf8()),
                                         arrow::field("_row", arrow::int64())};
  arrow::FieldVector fields = schema.fields();
  for (const auto& field : kAdded) {
    if (!schema.GetAllFieldIndices(field->name()).empty()) {
      return UsageError("--origin-columns: there is a column {} already", Quoted(field->name()))
          .Remedy("give it another name with --rename");
    }
    fields.push_back(field);
  }
  return arrow::schema(std::move(fields), schema.metadata());
}

Result<Batch> WithOriginColumns(Batch batch) {
  const int64_t rows = batch.num_rows();
  ARROW_ASSIGN_OR_RAISE(auto schema, WithOriginFields(*batch.rows->schema()));
  arrow::ArrayVector columns = batch.rows->columns();
  ARROW_ASSIGN_OR_RAISE(columns.emplace_back(), Repeated(batch.origin.table.location, rows));
  ARROW_ASSIGN_OR_RAISE(columns.emplace_back(), Repeated(batch.origin.table.sheet, rows));
  ARROW_ASSIGN_OR_RAISE(columns.emplace_back(), RowNumbers(batch.origin, rows));
  if (!batch.origin.sheet_columns.empty()) batch.origin.sheet_columns.resize(columns.size(), -1);
  batch.rows = arrow::RecordBatch::Make(std::move(schema), rows, std::move(columns));
  for (RejectedRow& row : batch.rejected) {
    const Place& place = row.error.place;
    row.values.insert(row.values.end(), {Json(place.location), Json(place.sheet),
                                         place.row > 0 ? std::to_string(place.row) : "null"});
  }
  return batch;
}

}  // namespace rowferry
