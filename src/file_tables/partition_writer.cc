#include "file_tables/file_series.h"

#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <climits>
#include <map>

#include "core/same_bytes.h"
#include "core/text.h"
#include "file_tables/options.h"
#include "file_tables/partition_columns.h"
#include "file_tables/row_buckets.h"
#include "io/local_disk.h"
#include "types/columns.h"
#include "types/format.h"

namespace rowferry {
namespace {

constexpr size_t kMaxPartitions = 200'000;

using Formatters = std::vector<std::unique_ptr<ValueFormatter>>;

/// Remembers the buckets of the values of one column of a batch by their bytes, which is much
/// quicker than formatting them.
class BucketMemo {
 public:
  explicit BucketMemo(const arrow::ArrayData& key)
      : key_(key),
        width_(arrow::is_primitive(key.type->id()) ? key.type->byte_width() : 0),
        slots_(width_ > 0 || arrow::is_binary_like(key.type->id()) ? kSlots : 0) {}

  /// Returns where the row's bucket is kept, which holds -1 if it is unknown, or null.
  int32_t* Find(int64_t row) {
    if (slots_.empty() || key_.IsNull(row)) return nullptr;
    const std::string_view bytes = BytesAt(row);
    Slot& slot = slots_[XXH3_64bits(bytes.data(), bytes.size()) % kSlots];
    if (!SameBytes(slot.bytes, bytes)) slot = {.bytes = bytes};
    return &slot.bucket;
  }

 private:
  static constexpr size_t kSlots = 2048;

  struct Slot {
    std::string_view bytes;
    int32_t bucket = -1;
  };

  [[nodiscard]] std::string_view BytesAt(int64_t row) const {
    if (width_ > 0) {
      return {key_.GetValues<char>(1, (key_.offset + row) * width_), static_cast<size_t>(width_)};
    }
    const int32_t* offsets = key_.GetValues<int32_t>(1) + row;
    return {key_.GetValues<char>(2, offsets[0]), static_cast<size_t>(offsets[1] - offsets[0])};
  }

  const arrow::ArrayData& key_;
  int width_;
  std::vector<Slot> slots_;
};

class PartitionWriter final : public SplitWriter {
 public:
  /// `stored` gives the schema of the files and the memory for writing them.
  PartitionWriter(const FileFormat& format, const FileSinkSettings& settings, Staging staging,
                  const WriterTask& stored, std::vector<int> keys, std::vector<int> others,
                  Context& context)
      : keys_(std::move(keys)),
        others_(std::move(others)),
        context_(context),
        buckets_(stored.schema, stored.memory_bytes, context),
        files_(format, settings, std::move(staging), stored, context) {
    // The encoder's half of the memory is free until all rows have come.
    buckets_.SortInBackground();
  }

  Status Write(const Batch& batch) override {
    Formatters formatters;
    for (const int key : keys_) {
      ARROW_ASSIGN_OR_RAISE(formatters.emplace_back(),
                            ValueFormatter::Make(*batch.rows->columns()[key]));
    }
    std::vector<int32_t> buckets;
    std::vector<int64_t> kept;
    buckets.reserve(batch.num_rows());
    kept.reserve(batch.num_rows());
    BucketMemo memo(*batch.rows->column_data()[keys_.front()]);
    for (int64_t row = 0; row < batch.num_rows(); ++row) {
      int32_t* const known = keys_.size() == 1 ? memo.Find(row) : nullptr;
      int32_t bucket = known != nullptr ? *known : -1;
      if (bucket < 0) ARROW_RETURN_NOT_OK(BucketOf(batch, formatters, row).Value(&bucket));
      if (known != nullptr) *known = bucket;
      if (bucket < 0) continue;
      buckets.push_back(bucket);
      kept.push_back(row);
    }
    ARROW_ASSIGN_OR_RAISE(Batch stored, batch.Take(kept));
    ARROW_ASSIGN_OR_RAISE(stored.rows, stored.rows->SelectColumns(others_));
    if (!stored.origin.sheet_columns.empty()) {
      stored.origin.sheet_columns.clear();
      for (const int column : others_) {
        stored.origin.sheet_columns.push_back(batch.origin.sheet_columns[column]);
      }
    }
    return buckets_.Add(stored, buckets);
  }

  Result<Receipt> Finish() override {
    ARROW_RETURN_NOT_OK(buckets_.Seal());
    ARROW_RETURN_NOT_OK(buckets_.ReplayAll(
        [this](int32_t bucket) { return files_.StartPartition(partitions_[bucket].path); },
        [this](const Batch& batch) { return files_.Write(batch); }));
    return files_.Finish();
  }

 private:
  struct Partition {
    std::string path;
    /// The partition's values by column, if rejects are recorded.
    std::map<int, std::string> json;
  };

  /// Returns -1 if the row is rejected.
  Result<int32_t> BucketOf(const Batch& batch, const Formatters& formatters, int64_t row) {
    // JSON distinguishes null from any text, and shows where each value ends.
    identity_.clear();
    for (const auto& formatter : formatters) {
      formatter->AppendJson(row, identity_);
      identity_ += ',';
    }
    if (const auto known = bucket_of_.find(identity_); known != bucket_of_.end()) {
      return known->second;
    }
    if (partitions_.size() == kMaxPartitions) {
      return DataError("there are more than {}", Counted(kMaxPartitions, "partition"))
          .At(batch.PlaceOf(row, -1))
          .Remedy("partition by columns with fewer values, or use --max-rows-per-file");
    }
    Partition partition;
    for (size_t i = 0; i < keys_.size(); ++i) {
      std::string json;
      formatters[i]->AppendJson(row, json);
      InputFile::Partition folder{.key = batch.rows->column_name(keys_[i])};
      if (json != "null") formatters[i]->AppendText(row, folder.value.emplace());
      const std::string name = PartitionFolderName(folder);
      if (name.size() > NAME_MAX) {
        ARROW_RETURN_NOT_OK(context_.Reject(
            batch.Reject(row, keys_[i],
                         DataError("the value makes a folder name of {} bytes; the most is {}",
                                   name.size(), NAME_MAX))));
        return -1;
      }
      partition.path = JoinPath(partition.path, name);
      if (context_.records_rejects()) partition.json[keys_[i]] = std::move(json);
    }
    partitions_.push_back(std::move(partition));
    return bucket_of_[identity_] = static_cast<int32_t>(partitions_.size() - 1);
  }

  std::vector<int> keys_;
  std::vector<int> others_;
  Context& context_;
  std::string identity_;
  std::unordered_map<std::string, int32_t> bucket_of_;
  std::vector<Partition> partitions_;
  RowBuckets buckets_;
  FileSeries files_;
};

}  // namespace

Result<std::vector<int>> FindPartitionColumns(const arrow::Schema& schema,
                                              std::span<const std::string> partition_by) {
  const std::vector<std::string> names = schema.field_names();
  std::vector<int> keys;
  for (const std::string& name : partition_by) {
    ARROW_ASSIGN_OR_RAISE(const int key, FindColumn(names, name, kPartitionBy.name));
    if (std::ranges::contains(keys, key)) {
      return UsageError("--partition-by names {} twice", Quoted(name));
    }
    if (schema.field(key)->type()->num_fields() > 0 || names[key].empty()) {
      return UsageError("--partition-by: {} cannot name a folder", Quoted(name))
          .Remedy("choose a column that has a name and is not a list, map or struct");
    }
    keys.push_back(key);
  }
  if (!keys.empty() && keys.size() == names.size()) {
    return UsageError("--partition-by names every column, which leaves none for the files");
  }
  return keys;
}

Result<std::unique_ptr<SplitWriter>> MakePartitionWriter(const FileFormat& format,
                                                         const FileSinkSettings& settings,
                                                         Staging staging, const WriterTask& task,
                                                         Context& context) {
  ARROW_ASSIGN_OR_RAISE(std::vector<int> keys,
                        FindPartitionColumns(*task.schema, settings.partition_by));
  std::vector<int> others;
  arrow::FieldVector fields;
  for (int column = 0; column < task.schema->num_fields(); ++column) {
    if (std::ranges::contains(keys, column)) continue;
    others.push_back(column);
    fields.push_back(task.schema->field(column));
  }
  WriterTask stored = task;
  stored.schema = arrow::schema(std::move(fields));
  stored.memory_bytes /= 2;
  return std::make_unique<PartitionWriter>(format, settings, std::move(staging), stored,
                                           std::move(keys), std::move(others), context);
}

}  // namespace rowferry
