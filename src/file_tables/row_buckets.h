#pragma once

#include <arrow/type_fwd.h>

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/batch.h"
#include "runtime/context.h"
#include "spill/row_buffer.h"
#include "spill/spill_file.h"

namespace rowferry {

/// Sorts rows into any number of buckets within a memory limit, through one temporary file. Rows
/// keep their order and their origins.
class RowBuckets {
 public:
  using Start = std::function<Status(int32_t bucket)>;
  using Take = std::function<Status(const Batch&)>;

  RowBuckets(const std::shared_ptr<arrow::Schema>& schema, int64_t memory_bytes, Context& context);

  /// Lets Add go on while earlier rows are sorted and spilled, which takes twice the memory until
  /// Seal.
  void SortInBackground() { sorts_in_background_ = true; }

  /// `buckets` has a number for each row. Numbers are dense, from 0.
  Status Add(const Batch& batch, std::span<const int32_t> buckets);
  /// Call it after the last Add.
  Status Seal();
  Status Replay(int32_t bucket, const Take& take) const;
  /// Calls `start` for each bucket in turn, and then `take` with its rows.
  Status ReplayAll(const Start& start, const Take& take) const;

 private:
  /// Locates a piece of a bucket in the spill file. Each piece starts with the link to the previous
  /// one.
  struct Link {
    int64_t offset = 0;
    int64_t size = 0;
  };

  /// Some consecutive rows, sorted by bucket.
  struct Run {
    [[nodiscard]] std::vector<RowBuffer::Piece> RowsOf(size_t bucket) const;

    std::vector<RowBuffer::Piece> pieces;  ///< Each piece but the last has `piece_rows` rows.
    int64_t piece_rows = 1;
    std::vector<int64_t> starts;  ///< The first row of each bucket, and then the end.
    int64_t bytes = 0;
  };

  [[nodiscard]] int64_t NextRunBytes() const;
  /// Sorts the rows so far, and spills old runs until there is room for `next_bytes`.
  Status EndRun(int64_t next_bytes);
  /// Whether the sorted runs can stay in memory beside a run of `next_bytes`.
  bool HasRoom(int64_t next_bytes);
  Status Sort(RowBuffer& rows, std::span<const int32_t> bucket_of_row, size_t buckets);
  Status Spill(const Run& run);
  [[nodiscard]] Result<std::vector<Link>> SpilledPieces(size_t bucket) const;
  [[nodiscard]] Result<RowBuffer::Piece> Load(Link link) const;
  Status ReplayRange(size_t first, size_t end, const Start& start, const Take& take) const;
  Status Give(RowBuffer::Piece piece, const Take& take) const;

  Context& context_;
  int64_t memory_bytes_;
  int64_t columns_;
  size_t buckets_ = 0;
  RowBuffer unsorted_;
  std::vector<int32_t> bucket_of_row_;
  bool sorts_in_background_ = false;

  // Until Seal, only the task in `sorting_` uses these.
  std::deque<Run> runs_;  ///< Their rows follow those in the spill file.
  int64_t run_bytes_ = 0;
  Reservation borrowed_;
  std::unique_ptr<SpillFile> spill_;
  std::vector<Link> last_spilled_;
  TaskQueue<Status> sorting_;
};

}  // namespace rowferry
