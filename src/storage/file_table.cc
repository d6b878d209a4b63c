#include "storage/file_table.h"

#include <arrow/array/array_binary.h>
#include <arrow/compute/cast.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <simdutf.h>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "core/values/convert.h"
#include "core/values/types.h"
#include "storage/partition_columns.h"

namespace rowferry {
namespace {

using TypePointer = std::shared_ptr<arrow::DataType>;
using Failures = std::vector<ConvertedColumn::Failure>;

std::vector<std::string> DistinctNames(const arrow::Schema& schema) {
  std::vector<std::string> names = schema.field_names();
  const bool distinct = std::set(names.begin(), names.end()).size() == names.size();
  return distinct ? names : NameColumns(names);
}

/// A type for the values of both, or null.
TypePointer WiderType(const TypePointer& a, const TypePointer& b) {
  if (a->Equals(*b)) return a;
  auto options = arrow::Field::MergeOptions::Permissive();
  options.promote_dictionary = true;
  const auto is_exact = [](const TypePointer& type) { return !arrow::is_floating(type->id()); };
  // Arrow would join int32 and float as float, which holds only 24 bits.
  if (arrow::is_numeric(a->id()) && arrow::is_numeric(b->id()) && is_exact(a) != is_exact(b)) {
    return arrow::float64();
  }
  for (const auto& [first, second] : {std::pair(a, b), std::pair(b, a)}) {
    if (first->id() == arrow::Type::DICTIONARY) {
      return WiderType(static_cast<const arrow::DictionaryType&>(*first).value_type(), second);
    }
    if (first->id() == arrow::Type::DATE32 && second->id() == arrow::Type::TIMESTAMP) return second;
  }
  const auto merged = arrow::Field("", a).MergeWith(arrow::Field("", b), options);
  return merged.ok() ? (*merged)->type() : nullptr;
}

template <typename TextArray>
Failures FindBadText(const arrow::Array& column) {
  const auto& texts = static_cast<const TextArray&>(column);
  if (texts.total_values_length() == 0) return {};
  const std::string_view all(texts.GetView(0).data(), texts.total_values_length());
  if (simdutf::validate_ascii(all.data(), all.size())) return {};
  bool valid = simdutf::validate_utf8(all.data(), all.size());
  for (int64_t row = 0; valid && row < texts.length(); ++row) {
    const std::string_view text = texts.GetView(row);
    valid = text.empty() || (text.front() & 0xC0) != 0x80;
  }
  Failures failures;
  for (int64_t row = 0; !valid && row < texts.length(); ++row) {
    const std::string_view text = texts.GetView(row);
    if (texts.IsNull(row) || simdutf::validate_utf8(text.data(), text.size())) continue;
    failures.push_back({.row = row, .cause = fmt::format("{} is not UTF-8", Quoted(text))});
  }
  return failures;
}

Result<ConvertedColumn> Conform(const std::shared_ptr<arrow::Array>& column,
                                const TypePointer& type, const TimeZone& zone) {
  ConvertedColumn result{.values = column};
  const bool nested = column->type()->num_fields() > 0;
  if (column->type()->Equals(*type)) {
    // Nothing to convert.
  } else if (nested && type->num_fields() > 0) {
    ARROW_ASSIGN_OR_RAISE(result.values, arrow::compute::Cast(*column, type));
  } else {
    ARROW_ASSIGN_OR_RAISE(result, ConvertColumn(column, type, zone));
  }
  Failures bad_text;
  if (column->type_id() == arrow::Type::STRING) {
    bad_text = FindBadText<arrow::StringArray>(*column);
  } else if (column->type_id() == arrow::Type::LARGE_STRING) {
    bad_text = FindBadText<arrow::LargeStringArray>(*column);
  }
  if (!bad_text.empty()) result.failures = std::move(bad_text);
  return result;
}

}  // namespace

void FileTable::Add(const std::shared_ptr<arrow::Schema>& schema) {
  if (layouts_.empty() || !layouts_.back().schema->Equals(*schema)) {
    const std::vector<int> positions = columns_.Add(DistinctNames(*schema));
    std::vector<int> fields(columns_.names().size(), -1);
    for (int field = 0; field < schema->num_fields(); ++field) fields[positions[field]] = field;
    layouts_.push_back(
        {.schema = schema, .first_file = layout_of_file_.size(), .fields = std::move(fields)});
  }
  layout_of_file_.push_back(layouts_.size() - 1);
}

Result<std::shared_ptr<arrow::Field>> FileTable::Widen(int column,
                                                       const TypePointer& declared) const {
  const std::string& name = columns_.names()[column];
  std::shared_ptr<arrow::Field> widest;
  size_t widest_file = 0;
  bool nullable = false;
  for (const Layout& layout : layouts_) {
    const int index = layout.FieldOf(column);
    nullable = nullable || index < 0 || layout.schema->field(index)->nullable();
    if (index < 0) continue;
    const auto& field = layout.schema->field(index);
    if (widest && widest->type()->Equals(*field->type())) continue;
    if (widest && declared) return arrow::field(name, declared);
    const TypePointer type = widest ? WiderType(widest->type(), field->type()) : field->type();
    if (!type) {
      return DataError("the column is {} here, but {} in {}", TypeName(*field->type()),
                       TypeName(*widest->type()), Quoted(files_[widest_file]->path()))
          .At({.location = files_[layout.first_file]->path(), .column = name})
          .Remedy(fmt::format("choose its type, as with --type {}", Quoted(name + "=string")));
    }
    if (!widest || !type->Equals(*widest->type())) widest_file = layout.first_file;
    widest = field->WithType(type);
  }
  return widest->WithName(name)->WithNullable(nullable);
}

Result<std::shared_ptr<arrow::Schema>> FileTable::Finish() {
  std::vector<std::string> names = columns_.names();
  const int stored = static_cast<int>(names.size());
  ARROW_ASSIGN_OR_RAISE(const auto partitions, PartitionFields(files_, names, context_));
  for (const auto& partition : partitions) names.push_back(partition->name());
  ARROW_ASSIGN_OR_RAISE(needed_, request_.NeededColumns(names));
  ARROW_ASSIGN_OR_RAISE(const auto declared, request_.TypesOf(names));

  arrow::FieldVector fields;
  for (const int column : needed_) {
    ARROW_ASSIGN_OR_RAISE(auto field, column < stored ? Widen(column, declared[column])
                                                      : partitions[column - stored]);
    fields.push_back(std::move(field));
  }
  auto schema = arrow::schema(std::move(fields));
  // What other programs note there, as pandas does, describes one file's columns as they are.
  const bool as_stored = files_.size() == 1 && schema->Equals(*layouts_.front().schema);
  return as_stored ? layouts_.front().schema : schema;
}

WireWriter FileTable::StartSplit(size_t file) const {
  WireWriter split;
  split.Integer(static_cast<int64_t>(file)).Text(files_[file]->path());
  for (const int column : needed_) split.Integer(layouts_[layout_of_file_[file]].FieldOf(column));
  return split;
}

Result<FilePart> FilePart::Unpack(WireReader& split, const InputFiles& files,
                                  std::shared_ptr<arrow::Schema> schema, const Context& context) {
  const int64_t index = split.Integer();
  const std::string path = split.Text();
  auto file = files.begin() + std::clamp<int64_t>(index, 0, std::ssize(files) - 1);
  // Another process has listed the folder for itself.
  if ((*file)->path() != path) file = std::ranges::find(files, path, &InputFile::path);
  if (file == files.end()) return IoError("the file is gone").At({.location = path});

  FilePart part;
  part.file_ = *file;
  part.schema_ = std::move(schema);
  part.context_ = &context;
  for (int column = 0; column < part.schema_->num_fields(); ++column) {
    part.fields_.push_back(static_cast<int>(split.Integer()));
  }
  return part;
}

Error FilePart::Changed() const {
  return IoError("the file changed while it was being read")
      .At({.location = file_->path()})
      .Remedy("run again once nothing is writing it");
}

Status FilePart::CheckUnchanged(const arrow::Schema& schema) const {
  const std::vector<std::string> names = DistinctNames(schema);
  for (int column = 0; column < schema_->num_fields(); ++column) {
    const int field = fields_[column];
    if (field < 0) continue;
    if (field >= schema.num_fields() ||
        ToLower(names[field]) != ToLower(schema_->field(column)->name())) {
      return Changed();
    }
  }
  return Status::OK();
}

Result<Batch> FilePart::Shape(arrow::ArrayVector columns, int64_t rows, int64_t first_row) const {
  Batch batch{.origin = {.table = {.location = file_->path()}, .first_row = first_row}};
  arrow::FieldVector stored_fields;
  arrow::ArrayVector conformed;
  std::vector<Failures> failures;
  for (int column = 0; column < schema_->num_fields(); ++column) {
    const arrow::Field& field = *schema_->field(column);
    if (!columns[column]) {
      ARROW_ASSIGN_OR_RAISE(columns[column], PartitionColumn(*file_, field, rows, *context_));
    }
    ARROW_ASSIGN_OR_RAISE(ConvertedColumn converted,
                          At({.location = file_->path(), .column = field.name()},
                             Conform(columns[column], field.type(), context_->time_zone())));
    stored_fields.push_back(field.WithType(columns[column]->type()));
    conformed.push_back(std::move(converted.values));
    failures.push_back(std::move(converted.failures));
  }

  batch.rows = arrow::RecordBatch::Make(arrow::schema(stored_fields), rows, std::move(columns));
  std::vector<RejectedRow> refused;
  for (int column = 0; column < schema_->num_fields(); ++column) {
    for (const auto& failure : failures[column]) {
      refused.push_back(batch.Reject(failure.row, column, DataError("{}", failure.cause)));
    }
  }
  batch.rows = arrow::RecordBatch::Make(schema_, rows, std::move(conformed));
  if (refused.empty()) return batch;
  return batch.Without(std::move(refused));
}

}  // namespace rowferry
