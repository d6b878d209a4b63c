#include "engine/transform.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "core/columns.h"
#include "core/common_options.h"
#include "core/text.h"
#include "core/values/convert.h"

namespace rowferry {
namespace {

Result<std::vector<int>> SelectedColumns(std::span<const std::string> names,
                                         const ScanRequest& request) {
  std::vector<int> selected(request.columns.empty() ? names.size() : 0);
  std::ranges::iota(selected, 0);
  for (const std::string& name : request.columns) {
    ARROW_ASSIGN_OR_RAISE(const int position, FindColumn(names, name, kColumns.name));
    if (std::ranges::contains(selected, position)) {
      return UsageError("--columns names {} twice", Quoted(name));
    }
    selected.push_back(position);
  }
  return selected;
}

Status Rename(const Options& options, arrow::FieldVector& fields) {
  if (!options.Has(kRename)) return Status::OK();
  const std::vector<std::string> names = arrow::Schema(fields).field_names();
  std::vector<std::string> new_names;
  for (const std::string& pair : options.List(kRename)) {
    const size_t equals = pair.rfind('=');
    if (equals == std::string::npos || equals + 1 == pair.size()) {
      return UsageError("--rename takes OLD=NEW, not {}", Quoted(pair));
    }
    ARROW_ASSIGN_OR_RAISE(const int position,
                          FindColumn(names, pair.substr(0, equals), kRename.name));
    fields[position] = fields[position]->WithName(new_names.emplace_back(pair.substr(equals + 1)));
  }
  const arrow::Schema renamed(fields);
  for (const std::string& name : new_names) {
    if (renamed.GetAllFieldIndices(name).size() > 1) {
      return UsageError("--rename gives two columns the name {}", Quoted(name));
    }
  }
  return Status::OK();
}

/// Other programs describe the columns in a schema's metadata, which a change makes false.
std::shared_ptr<const arrow::KeyValueMetadata> OwnMetadata(const arrow::Schema& schema) {
  if (!schema.HasMetadata()) return nullptr;
  auto kept = std::make_shared<arrow::KeyValueMetadata>();
  for (const auto& [key, value] : schema.metadata()->sorted_pairs()) {
    if (key.starts_with("rowferry")) kept->Append(key, value);
  }
  return kept;
}

/// A source that left out a column has already checked its name.
Result<std::vector<std::shared_ptr<arrow::DataType>>> DeclaredTypes(
    std::span<const std::string> names, ScanRequest request) {
  if (!request.columns.empty()) {
    std::erase_if(request.types, [names](const ScanRequest::DeclaredType& declared) {
      return declared.column != "*" && !FindColumn(names, declared.column, kType.name).ok();
    });
  }
  return request.TypesOf(names);
}

template <typename T>
std::vector<T> Pick(const std::vector<T>& items, std::span<const int> positions) {
  std::vector<T> picked;
  if (items.empty()) return picked;
  picked.reserve(positions.size());
  for (const int position : positions) picked.push_back(items[position]);
  return picked;
}

}  // namespace

Result<std::unique_ptr<Transform>> Transform::Make(const std::shared_ptr<arrow::Schema>& source,
                                                   const ScanRequest& request, Context& context) {
  std::unique_ptr<Transform> transform(new Transform(context.time_zone()));
  const std::vector<std::string> names = source->field_names();
  arrow::FieldVector fields = source->fields();
  ARROW_ASSIGN_OR_RAISE(const auto declared, DeclaredTypes(names, request));
  ARROW_ASSIGN_OR_RAISE(
      const std::vector<int> needed,
      (ScanRequest{.columns = request.columns, .where = request.where}.NeededColumns(names)));
  for (const int column : needed) {
    if (!declared[column] || declared[column]->Equals(*fields[column]->type())) continue;
    transform->conversions_.push_back({column, declared[column]});
    fields[column] = arrow::field(names[column], declared[column]);
  }
  if (request.where) {
    ARROW_ASSIGN_OR_RAISE(transform->filter_, RowFilter::Make(*request.where, arrow::Schema(fields),
                                                              context.time_zone()));
  }
  ARROW_ASSIGN_OR_RAISE(transform->selected_, SelectedColumns(names, request));
  fields = Pick(fields, transform->selected_);
  ARROW_RETURN_NOT_OK(Rename(context.options(), fields));
  const bool unchanged = fields == source->fields() && request.columns.empty();
  transform->schema_ = unchanged ? source : arrow::schema(fields, OwnMetadata(*source));
  return transform;
}

Result<Batch> Transform::Apply(Batch batch) const {
  if (!conversions_.empty()) {
    ARROW_ASSIGN_OR_RAISE(batch, Convert(batch));
  }
  if (filter_) {
    ARROW_ASSIGN_OR_RAISE(const std::vector<int64_t> matches, filter_->Matches(*batch.rows));
    ARROW_ASSIGN_OR_RAISE(batch, batch.Take(matches));
  }
  return Select(std::move(batch));
}

Result<Batch> Transform::Convert(const Batch& batch) const {
  arrow::FieldVector fields = batch.rows->schema()->fields();
  arrow::ArrayVector columns = batch.rows->columns();
  std::vector<RejectedRow> refused;
  std::vector<bool> is_refused(batch.num_rows());
  for (const auto& [column, type] : conversions_) {
    const std::string& name = batch.rows->column_name(column);
    ARROW_ASSIGN_OR_RAISE(ConvertedColumn converted,
                          At({.column = name}, ConvertColumn(columns[column], type, zone_)));
    for (ConvertedColumn::Failure& failure : converted.failures) {
      if (is_refused[failure.row]) continue;
      is_refused[failure.row] = true;
      refused.push_back(batch.Reject(
          failure.row, column,
          {.cause = std::move(failure.cause),
           .remedy = "declare a type that holds it, or pass --rejects FILE to set the row aside"}));
    }
    fields[column] = arrow::field(name, type);
    columns[column] = std::move(converted.values);
  }
  Batch converted = batch;
  converted.rows = arrow::RecordBatch::Make(arrow::schema(fields), batch.num_rows(), columns);
  return converted.Without(std::move(refused));
}

Batch Transform::Select(Batch batch) const {
  if (batch.rows->schema() == schema_) return batch;
  const arrow::ArrayDataVector columns = Pick(batch.rows->column_data(), selected_);
  arrow::FieldVector fields = schema_->fields();
  for (size_t i = 0; i < fields.size(); ++i) {
    // A column of codes has another type than the schema gives it.
    if (columns[i]->type->id() != fields[i]->type()->id()) {
      fields[i] = fields[i]->WithType(columns[i]->type);
    }
  }
  auto schema = fields == schema_->fields() ? schema_ : arrow::schema(fields, schema_->metadata());
  batch.rows = arrow::RecordBatch::Make(std::move(schema), batch.num_rows(), columns);
  batch.origin.sheet_columns = Pick(batch.origin.sheet_columns, selected_);
  for (RejectedRow& row : batch.rejected) row.values = Pick(row.values, selected_);
  return batch;
}

}  // namespace rowferry
