#include "connectors/parquet/reading/source.h"

#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/column_reader.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <nlohmann/json.hpp>
#include <set>
#include <span>

#include "connectors/parquet/reading/parquet_file.h"
#include "connectors/parquet/reading/row_group_reader.h"
#include "core/text.h"
#include "runtime/context.h"
#include "runtime/inexact.h"

namespace rowferry {
namespace {

struct Int96Counts {
  int64_t with_nanoseconds = 0;
  int64_t beyond_nanoseconds = 0;
};

bool HasNanoseconds(const parquet::Int96& value) {
  return parquet::DecodeInt96Timestamp(value).nanoseconds % 1000 != 0;
}

bool IsBeyondNanoseconds(const parquet::Int96& value) {
  return parquet::Int96GetNanoSeconds(value) / 1000 - parquet::Int96GetMicroSeconds(value) !=
         (parquet::Int96GetNanoSeconds(value) < 0 && HasNanoseconds(value) ? 1 : 0);
}

void CountChunk(parquet::Int96Reader& chunk, Int96Counts& counts) {
  constexpr int64_t kStep = 1024;
  std::array<parquet::Int96, kStep> values{};
  std::array<int16_t, kStep> definitions{};
  std::array<int16_t, kStep> repetitions{};
  while (chunk.HasNext()) {
    int64_t present = 0;
    chunk.ReadBatch(kStep, definitions.data(), repetitions.data(), values.data(), &present);
    const auto read = std::span(values).first(present);
    counts.with_nanoseconds += std::ranges::count_if(read, HasNanoseconds);
    counts.beyond_nanoseconds += std::ranges::count_if(read, IsBeyondNanoseconds);
  }
}

Status CountField(const ParquetFile& file, parquet::ParquetFileReader& pages,
                  const parquet::arrow::SchemaField& field, const Context& context,
                  Int96Counts& counts) {
  for (const auto& child : field.children) {
    ARROW_RETURN_NOT_OK(CountField(file, pages, child, context, counts));
  }
  if (!field.is_leaf() ||
      file.footer->schema()->Column(field.column_index)->physical_type() != parquet::Type::INT96) {
    return Status::OK();
  }
  for (int group = 0; group < file.footer->num_row_groups(); ++group) {
    ARROW_RETURN_NOT_OK(context.CheckCancelled());
    const auto chunk = pages.RowGroup(group)->Column(field.column_index);
    CountChunk(static_cast<parquet::Int96Reader&>(*chunk), counts);
  }
  return Status::OK();
}

// Reads the INT96 timestamps of one field, and returns whether they need nanoseconds. They have
// more digits and a wider range than any 64-bit unit, and libparquet silently drops what does not
// fit. If no unit holds them all, this fails unless the run may round.
Result<bool> Int96NeedsNanoseconds(const ParquetFile& file, parquet::ParquetFileReader& pages,
                                   int field, Context& context) {
  const parquet::arrow::SchemaField& stored = file.reader->manifest().schema_fields[field];
  const Place place{.location = file.path, .column = stored.field->name()};
  Int96Counts counts;
  ARROW_RETURN_NOT_OK(
      GuardReading(place, [&] { return CountField(file, pages, stored, context, counts); }));
  if (counts.with_nanoseconds == 0) return false;
  if (counts.beyond_nanoseconds == 0) return true;
  if (const Rounding rounding = RoundingOf(context, place.column)) {
    rounding(counts.with_nanoseconds);
    return false;
  }
  return DataError(
             "some timestamps have nanoseconds, and some lie outside the years 1677 to 2262, which "
             "nanoseconds span")
      .At(place)
      .Remedy("pass --round to cut them to microseconds");
}

// A split takes row groups until it reaches either size.
constexpr int64_t kSplitRows = 500'000;
constexpr int64_t kSplitBytes = int64_t{32} << 20;

/// The fields whose INT96 timestamps need nanoseconds, among those that `request` may need.
Result<std::set<int>> FieldsInNanoseconds(const ParquetFile& file, const ScanRequest& request,
                                          Context& context) {
  std::set<int> fields;
  if (file.marks->is_spark) return fields;  // Spark has only microseconds.
  const parquet::SchemaDescriptor& leaves = *file.footer->schema();
  for (int leaf = 0; leaf < leaves.num_columns(); ++leaf) {
    if (leaves.Column(leaf)->physical_type() != parquet::Type::INT96) continue;
    fields.insert(leaves.group_node()->FieldIndex(*leaves.GetColumnRoot(leaf)));
  }
  if (fields.empty()) return fields;
  // NeededColumns fails if the request names a column of another file. All fields then count as
  // needed.
  const auto needed = request.NeededColumns(file.schema->field_names());
  std::unique_ptr<parquet::arrow::FileReader> reader;
  ARROW_RETURN_NOT_OK(GuardReading({.location = file.path},
                                   [&] { return file.OpenAllRowGroups().Value(&reader); }));
  std::set<int> in_nanoseconds;
  for (const int field : fields) {
    if (needed.ok() && !std::ranges::contains(*needed, field)) continue;
    ARROW_ASSIGN_OR_RAISE(const bool needs,
                          Int96NeedsNanoseconds(file, *reader->parquet_reader(), field, context));
    if (needs) in_nanoseconds.insert(field);
  }
  return in_nanoseconds;
}

/// --fill-down needs all rows of a file in one run, whatever its size.
Status DivideIntoRuns(const parquet::FileMetaData& footer, bool fills_down,
                      std::span<const std::string> intervals, std::vector<RowGroupRun>& runs) {
  ARROW_ASSIGN_OR_RAISE(const auto wanted, WantedRowGroups(intervals, footer.num_row_groups()));
  constexpr int64_t kMaxRows = int64_t{1} << 48;
  RowGroupRun run;
  int64_t bytes = 0;
  while (run.end < footer.num_row_groups()) {
    const auto group = footer.RowGroup(run.end++);
    if (group->num_rows() < 0 || group->num_rows() > kMaxRows - run.rows_before - run.rows) {
      return Status::Invalid("a row group claims ", group->num_rows(), " rows");
    }
    run.rows += group->num_rows();
    bytes += std::clamp<int64_t>(group->total_byte_size(), 0, kSplitBytes);
    const bool may_go_on = run.end < std::ssize(wanted) && wanted[run.end] == wanted[run.begin];
    if (may_go_on && (fills_down || (run.rows < kSplitRows && bytes < kSplitBytes))) continue;
    if (run.rows > 0 && wanted[run.begin]) runs.push_back(run);
    run = {.begin = run.end, .end = run.end, .rows_before = run.rows_before + run.rows};
    bytes = 0;
  }
  return Status::OK();
}

class ParquetSource final : public Source {
 public:
  ParquetSource(SourceArguments arguments, ParquetSourceSettings settings, Context& context)
      : arguments_(std::move(arguments)), settings_(std::move(settings)), context_(context) {}

  Result<Plan> MakePlan() override {
    const InputFiles& files = arguments_.files;
    std::vector<std::set<int>> in_nanoseconds(files.size());
    const auto check = [&](size_t i, int field,
                           const FileTable::Test& test) -> Result<std::optional<bool>> {
      ARROW_ASSIGN_OR_RAISE(const ParquetFile file, Open(*files[i]));
      ARROW_ASSIGN_OR_RAISE(const bool passes, CheckField(file, ColumnsOf(file, in_nanoseconds[i]),
                                                          field, test, context_));
      return std::optional(passes);
    };
    FileTable table(files, arguments_.request, check, context_);
    std::vector<std::vector<RowGroupRun>> runs(files.size());
    TaskQueue<Result<ParquetFile>> footers(context_.pool());
    const size_t ahead = std::min(context_.pool().threads(), 8) * size_t{2};
    for (size_t next = 0, i = 0; i < files.size(); ++i) {
      ARROW_RETURN_NOT_OK(context_.CheckCancelled());
      for (; next < files.size() && footers.size() < ahead; ++next) {
        footers.Push([&, next]() -> Result<ParquetFile> {
          ARROW_ASSIGN_OR_RAISE(ParquetFile file, Open(*files[next]));
          ARROW_ASSIGN_OR_RAISE(in_nanoseconds[next],
                                FieldsInNanoseconds(file, arguments_.request, context_));
          return file;
        });
      }
      ARROW_ASSIGN_OR_RAISE(const ParquetFile file, footers.Pop());
      ARROW_RETURN_NOT_OK(table.Add(ColumnsOf(file, in_nanoseconds[i]).schema()));
      ARROW_RETURN_NOT_OK(GuardReading({.location = file.path}, [&] {
        Note(*file.footer);
        const auto& shaping = arguments_.request.shaping;
        return DivideIntoRuns(*file.footer, shaping && !shaping->filled.empty(),
                              settings_.row_groups, runs[i]);
      }));
    }

    Plan plan{.checked_skipped = true};
    ARROW_RETURN_NOT_OK(table.Finish(plan));
    int64_t rows = 0;
    for (size_t i = 0; i < files.size(); ++i) {
      for (const RowGroupRun& run : runs[i]) {
        WireWriter split = table.StartSplit(i);
        split.Integer(run.begin).Integer(run.end).Integer(run.rows_before).Integer(run.rows);
        if (!in_nanoseconds[i].empty()) split.Integer(std::ssize(in_nanoseconds[i]));
        for (const int field : in_nanoseconds[i]) split.Integer(field);
        plan.splits.push_back(
            {.file = files[i]->path(), .detail = split.Finish(), .shaping = table.ShapingOf(i)});
        rows += run.rows;
      }
    }
    plan.rows = rows;
    context_.progress().work_total += rows;
    return plan;
  }

  Result<std::unique_ptr<SplitReader>> Read(const Plan& plan, size_t split) override {
    WireReader wire(plan.splits[split].detail);
    ARROW_ASSIGN_OR_RAISE(FilePart part, FilePart::Unpack(wire, arguments_.files, plan.schema,
                                                          arguments_.request, context_));
    const RowGroupRun run{.begin = static_cast<int>(wire.Integer()),
                          .end = static_cast<int>(wire.Integer()),
                          .rows_before = wire.Integer(),
                          .rows = wire.Integer()};
    std::set<int> in_nanoseconds;
    for (size_t count = wire.Finish().ok() ? 0 : wire.Count(); count > 0; --count) {
      in_nanoseconds.insert(static_cast<int>(wire.Integer()));
    }
    ARROW_RETURN_NOT_OK(wire.Finish());
    ARROW_ASSIGN_OR_RAISE(ParquetFile file, Open(part.file()));
    ParquetColumns columns = ColumnsOf(file, std::move(in_nanoseconds));
    ARROW_RETURN_NOT_OK(part.CheckUnchanged(*columns.schema()));
    int64_t rows = 0;
    for (int group = run.begin; group < std::min(run.end, file.footer->num_row_groups()); ++group) {
      rows += file.footer->RowGroup(group)->num_rows();
    }
    if (rows != run.rows) return part.Changed();
    return MakeRowGroupReader(std::move(file), std::move(columns), std::move(part), run,
                              arguments_.request, context_);
  }

  Status Describe(nlohmann::ordered_json& facts) override {
    facts["row_groups"] = row_groups_;
    facts["compression"] = codecs_;
    facts["created_by"] = writers_;
    if (!int96_columns_.empty()) facts["int96_columns"] = int96_columns_;
    if (!metadata_ || arguments_.files.size() > 1) return Status::OK();
    for (const auto& [key, value] : metadata_->sorted_pairs()) {
      if (key != "ARROW:schema") facts["metadata"][Printable(key)] = Printable(value);
    }
    return Status::OK();
  }

 private:
  /// Splits of one file come one after another, and share its footer and any spool.
  Result<ParquetFile> Open(InputFile& file) {
    if (const std::scoped_lock lock(mutex_); latest_.path == file.path()) return latest_;
    ARROW_ASSIGN_OR_RAISE(ParquetFile opened, ParquetFile::Open(file));
    const std::scoped_lock lock(mutex_);
    latest_ = opened;
    return opened;
  }

  [[nodiscard]] ParquetColumns ColumnsOf(const ParquetFile& file,
                                         std::set<int> in_nanoseconds) const {
    return {file, std::move(in_nanoseconds), arguments_.request.destination};
  }

  void Note(const parquet::FileMetaData& footer) {
    row_groups_ += footer.num_row_groups();
    if (!footer.created_by().empty()) writers_.insert(Printable(footer.created_by()));
    metadata_ = footer.key_value_metadata();
    for (int column = 0; column < footer.num_columns(); ++column) {
      if (footer.schema()->Column(column)->physical_type() != parquet::Type::INT96) continue;
      int96_columns_.insert(footer.schema()->GetColumnRoot(column)->name());
    }
    if (footer.num_row_groups() == 0 || footer.is_encryption_algorithm_set()) return;
    const auto group = footer.RowGroup(0);
    for (int column = 0; column < group->num_columns(); ++column) {
      codecs_.insert(
          arrow::util::Codec::GetCodecAsString(group->ColumnChunk(column)->compression()));
    }
  }

  SourceArguments arguments_;
  ParquetSourceSettings settings_;
  Context& context_;
  std::mutex mutex_;
  ParquetFile latest_;

  int64_t row_groups_ = 0;
  std::set<std::string> codecs_;
  std::set<std::string> writers_;
  std::set<std::string> int96_columns_;
  std::shared_ptr<const arrow::KeyValueMetadata> metadata_;
};

}  // namespace

Result<std::unique_ptr<Source>> MakeParquetSource(SourceArguments arguments, Context& context) {
  ParquetSourceSettings settings = ParquetSourceSettings::From(context.options());
  if (!settings.row_groups.empty() && arguments.files.size() > 1) {
    return UsageError("--row-groups is for one file, and these are {}", arguments.files.size());
  }
  return std::make_unique<ParquetSource>(std::move(arguments), std::move(settings), context);
}

}  // namespace rowferry
