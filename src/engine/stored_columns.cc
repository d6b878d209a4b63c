#include "engine/stored_columns.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <utility>

#include "contract/shaping.h"
#include "core/letter_case.h"
#include "file_tables/options.h"
#include "runtime/inexact.h"
#include "types/columns.h"
#include "types/convert.h"
#include "types/lattice.h"
#include "types/types.h"

namespace rowferry {
namespace {

/// Whether files with these two types of one column can be read as one table. Structs may gain
/// members from run to run.
bool AgreesWithStored(const std::shared_ptr<arrow::DataType>& type,
                      const std::shared_ptr<arrow::DataType>& stored) {
  const auto own = ValueTypeOf(type);
  const auto other = ValueTypeOf(stored);
  if (own->Equals(*other) || (IsText(own->id()) && IsText(other->id()))) return true;
  if (IsBytes(own->id()) && IsBytes(other->id())) return true;
  return other->num_fields() > 0 && CommonType(own, other) != nullptr;
}

class ConformingReader final : public SplitReader {
 public:
  ConformingReader(std::unique_ptr<SplitReader> rows, const arrow::Schema& schema,
                   std::span<const int> converted, Context& context)
      : rows_(std::move(rows)), schema_(schema), converted_(converted), context_(context) {}

  Result<std::optional<Batch>> Next() override {
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, rows_->Next());
    if (!batch) return batch;
    arrow::ArrayVector columns = batch->rows->columns();
    std::vector<RejectedRow> refused;
    for (const int column : converted_) {
      const arrow::Field& field = *schema_.field(column);
      ARROW_ASSIGN_OR_RAISE(ConvertedColumn result,
                            At({.column = field.name()},
                               ConvertColumn(columns[column], field.type(), context_.time_zone(),
                                             {}, RoundingOf(context_, field.name()))));
      for (auto& [row, cause] : result.failures) {
        refused.push_back(batch->Reject(
            row, column,
            {.cause = std::move(cause), .remedy = "pass --rejects FILE to set the row aside"}));
      }
      columns[column] = std::move(result.values);
    }
    // A column of text may come as codes.
    arrow::FieldVector fields = schema_.fields();
    for (size_t i = 0; i < fields.size(); ++i) fields[i] = fields[i]->WithType(columns[i]->type());
    batch->rows = arrow::RecordBatch::Make(arrow::schema(std::move(fields)), batch->num_rows(),
                                           std::move(columns));
    if (refused.empty()) return batch;
    ARROW_ASSIGN_OR_RAISE(batch, batch->Without(std::move(refused)));
    return batch;
  }

 private:
  std::unique_ptr<SplitReader> rows_;
  const arrow::Schema& schema_;
  std::span<const int> converted_;
  Context& context_;
};

/// Presents the rows of a scan under another schema, converting the columns at `converted`.
class ConformingSource final : public Source {
 public:
  ConformingSource(std::unique_ptr<Scan> scan, std::shared_ptr<arrow::Schema> schema,
                   std::vector<int> converted, Context& context)
      : scan_(std::move(scan)),
        schema_(std::move(schema)),
        converted_(std::move(converted)),
        context_(context) {}

  Result<Plan> MakePlan() override {
    Plan plan = scan_->plan();
    plan.schema = schema_;
    plan.rows.reset();
    return plan;
  }

  Result<std::unique_ptr<SplitReader>> Read(const Plan& /*plan*/, size_t split) override {
    ARROW_ASSIGN_OR_RAISE(auto rows, scan_->Read(split));
    return std::make_unique<ConformingReader>(std::move(rows), *schema_, converted_, context_);
  }

  Status CheckComplete(int64_t /*rows*/) override { return scan_->CheckComplete(); }

 private:
  std::unique_ptr<Scan> scan_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<int> converted_;
  Context& context_;
};

}  // namespace

Result<StoredColumns> StoredColumns::Of(const std::string& location, const OpenedSink& destination,
                                        Context& context) {
  const Connector& format = *destination.connector;
  StoredColumns columns;
  columns.is_table_ = format.Has(Ability::kStore);
  columns.fields_ = destination.sink->StoredFields();
  const FileSinkSettings settings = FileSinkSettings::From(context.options());
  // Other formats infer their types anew on each reading.
  const bool is_typed = format.Has(Ability::kTypedFiles);
  if (!(settings.appends || settings.replaces_partitions) || columns.is_table_ ||
      (!is_typed && settings.partition_by.empty())) {
    return columns;
  }
  // The folder may be new or empty. If anything else is wrong with it, the sink says so.
  InputFiles held = ListInputFiles(location, context).ValueOr(InputFiles());
  std::erase_if(held, [&format](const auto& file) {
    return !std::ranges::contains(format.extensions, file->extension());
  });
  if (held.empty()) return columns;
  for (const auto& [key, value] : held.back()->partitions()) columns.partition_keys_.push_back(key);
  if (!is_typed) return columns;
  ARROW_RETURN_NOT_OK(columns.AddColumnsOf(held.back(), format, context));
  if (held.size() > 1) ARROW_RETURN_NOT_OK(columns.AddColumnsOf(held.front(), format, context));
  return columns;
}

Status StoredColumns::AddColumnsOf(const std::shared_ptr<InputFile>& file, const Connector& format,
                                   Context& context) {
  // The types must be those that are stored, and not those that a library's caller would get.
  const SourceArguments arguments{
      .files = {file},
      .request = {.schema_only = true,
                  .destination = {.kind = ScanRequest::Destination::Kind::kSink}}};
  ARROW_ASSIGN_OR_RAISE(const auto source, format.make_source(arguments, context));
  const Result<Plan> plan = source->MakePlan();
  if (!plan.ok()) return Status::OK();
  for (const auto& field : plan->schema->fields()) {
    if (field->type()->id() == arrow::Type::NA ||
        std::ranges::contains(partition_keys_, field->name()) ||
        std::ranges::contains(fields_, field->name(), &arrow::Field::name)) {
      continue;
    }
    fields_.push_back(field);
  }
  return Status::OK();
}

Status StoredColumns::Declare(ScanRequest& request, const Options& options) const {
  using Declared = ScanRequest::DeclaredType;
  if (fields_.empty() || request.pinned ||
      std::ranges::contains(request.types, "*", &Declared::column)) {
    return Status::OK();
  }
  std::vector<Declared> types;
  for (const auto& field : fields_) {
    const auto& type = field->type();
    if (type->num_fields() > 0 || !ValueTypeOf(type)->Equals(*type)) continue;
    const std::string folded = FoldName(field->name());
    std::vector<std::string> names{field->name()};
    bool is_other = false;  // The source's column of that name is not the one that is stored.
    for (const auto& [from, to] : request.renamings) {
      if (FoldName(to) == folded) names.push_back(from);
      is_other = is_other || FoldName(from) == folded;
    }
    for (size_t i = 0; request.shaping && i < request.shaping->added.size(); ++i) {
      const Shaping::AddedColumn& added = request.shaping->added[i];
      is_other = is_other || (added.replaces && FindColumn(names, added.name, "").ok());
    }
    if (is_other) continue;
    for (std::string& name : names) types.push_back({std::move(name), type, /*is_pinned=*/true});
  }
  // A later declaration wins, so the user's own come last.
  request.types.insert(request.types.begin(), types.begin(), types.end());
  request.shaping.reset();
  return Shaping::From(options, request).Value(&request.shaping);
}

Result<std::unique_ptr<Scan>> StoredColumns::Conform(std::unique_ptr<Scan> scan,
                                                     Context& context) const {
  arrow::FieldVector fields = scan->schema()->fields();
  const std::vector<std::string> names = scan->schema()->field_names();
  std::vector<std::string> stored_names = partition_keys_;
  for (const auto& field : fields_) stored_names.push_back(field->name());
  std::vector<int> converted;
  bool is_renamed = false;
  for (size_t i = 0; i < stored_names.size(); ++i) {
    const int column = FindColumn(names, stored_names[i], "").ValueOr(-1);
    // The folder may have two columns whose names differ only in letter case.
    if (column < 0 ||
        std::cmp_not_equal(FindColumn(stored_names, names[column], "").ValueOr(-1), i))
      continue;
    is_renamed = is_renamed || names[column] != stored_names[i];
    fields[column] = fields[column]->WithName(stored_names[i]);
    if (i < partition_keys_.size()) continue;
    const auto& stored = fields_[i - partition_keys_.size()]->type();
    if (AgreesWithStored(fields[column]->type(), stored)) continue;
    fields[column] = arrow::field(stored_names[i], stored);
    converted.push_back(column);
  }
  if (!is_renamed && converted.empty()) return scan;
  OpenedSource conforming{.connector = scan->opened().connector,
                          .arguments = scan->opened().arguments,
                          .is_transformed = true};
  conforming.source = std::make_unique<ConformingSource>(
      std::move(scan), arrow::schema(std::move(fields)), std::move(converted), context);
  return Scan::Make(std::move(conforming), context);
}

Status StoredColumns::Explain(const Status& status) const {
  if (status.ok() || fields_.empty()) return status;
  Error error = Error::From(status);
  if (error.kind != ErrorKind::kData || error.place.column.empty()) return status;
  // A table's sink refuses rows for other reasons too, and gives its own remedy.
  if (is_table_ && error.remedy.starts_with("correct the source")) return status;
  if (!error.remedy.contains("--null-value")) {
    error.remedy += error.remedy.empty() ? "" : "; ";
    error.remedy += "--null-value reads a text as null";
  }
  const auto field = std::ranges::find(fields_, FoldName(error.place.column),
                                       [](const auto& each) { return FoldName(each->name()); });
  if (!is_table_) {
    error.remedy +=
        "; columns keep the types that they have in the folder, so to widen one, first copy the "
        "folder onto itself with --overwrite and --type";
  } else if (field != fields_.end()) {
    error.remedy += fmt::format("; the table's column holds {}, and may need a wider type",
                                TypeName(*(*field)->type()));
  }
  return error;
}

}  // namespace rowferry
