#pragma once

#include <arrow/type_fwd.h>

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/context.h"
#include "storage/spill_file.h"

namespace rowferry {

/// Sorts rows into any number of buckets within a memory limit, through one temporary file. Rows
/// keep their order and their origins.
class RowBuckets {
 public:
  RowBuckets(std::shared_ptr<arrow::Schema> schema, int64_t memory_bytes, Context& context);

  /// `buckets` has a number for each row. Numbers are dense, from 0.
  Status Add(const Batch& batch, std::span<const int32_t> buckets);
  /// Call it after the last Add.
  Status Seal();
  Status Replay(int32_t bucket, const std::function<Status(const Batch&)>& take) const;

 private:
  /// Where some rows of a bucket are in the file. They start with the link to those before.
  struct Link {
    int64_t offset = 0;
    int64_t size = 0;
  };

  Result<arrow::ArrayVector> OriginColumns(const Batch& batch);
  Status Sort();
  Status Spill();
  [[nodiscard]] arrow::RecordBatchVector SortedPieces(size_t bucket) const;
  Status Give(const arrow::RecordBatch& piece,
              const std::function<Status(const Batch&)>& take) const;

  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<arrow::Schema> with_origins_;
  int64_t memory_bytes_;
  Context& context_;
  std::vector<Origin> tables_;  ///< Without their rows.

  std::vector<arrow::ArrayVector> unsorted_;  ///< By column.
  std::vector<int32_t> bucket_of_row_;
  int64_t unsorted_bytes_ = 0;

  std::shared_ptr<arrow::RecordBatch> sorted_;
  std::vector<int64_t> starts_;  ///< Of each bucket in `sorted_`, and then the end.
  int64_t piece_rows_ = 0;

  std::unique_ptr<SpillFile> spill_;
  std::vector<Link> last_spilled_;
};

}  // namespace rowferry
