#include "file_tables/row_buckets.h"

#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace rowferry {
namespace {

constexpr int64_t kBucketPieceBytes = int64_t{2} << 20;

}  // namespace

RowBuckets::RowBuckets(const std::shared_ptr<arrow::Schema>& schema, int64_t memory_bytes,
                       Context& context)
    : context_(context),
      memory_bytes_(memory_bytes),
      columns_(schema->num_fields()),
      unsorted_(schema, NextRunBytes(), context),
      borrowed_(context.memory()),
      sorting_(context.pool()) {}

/// A short run is sorted within the processor's cache. But it leaves a piece of each column for
/// each bucket, and every piece has a fixed cost.
int64_t RowBuckets::NextRunBytes() const {
  constexpr int64_t kShortRunBytes = int64_t{16} << 20;
  constexpr int64_t kLeastPieceBytes = 16 << 10;
  const int64_t pieces = static_cast<int64_t>(buckets_) * columns_;
  return std::min(std::max(kShortRunBytes, pieces * kLeastPieceBytes), memory_bytes_);
}

Status RowBuckets::Add(const Batch& batch, std::span<const int32_t> buckets) {
  if (buckets.empty()) return Status::OK();
  ARROW_RETURN_NOT_OK(unsorted_.Add(batch));
  bucket_of_row_.insert(bucket_of_row_.end(), buckets.begin(), buckets.end());
  buckets_ = std::max<size_t>(buckets_, std::ranges::max(buckets) + 1);
  if (!unsorted_.is_full()) return Status::OK();
  ARROW_RETURN_NOT_OK(EndRun(NextRunBytes()));
  return sorts_in_background_ ? Status::OK() : sorting_.Pop();
}

Status RowBuckets::Seal() {
  ARROW_RETURN_NOT_OK(EndRun(0));
  return sorting_.Pop();
}

Status RowBuckets::EndRun(int64_t next_bytes) {
  if (!sorting_.empty()) ARROW_RETURN_NOT_OK(sorting_.Pop());
  sorting_.Push([this, next_bytes, buckets = buckets_,
                 rows = unsorted_.Detach(memory_bytes_, next_bytes),
                 bucket_of_row = std::exchange(bucket_of_row_, {})]() mutable {
    if (rows.rows() > 0) ARROW_RETURN_NOT_OK(Sort(rows, bucket_of_row, buckets));
    for (; next_bytes > 0 && !HasRoom(next_bytes); runs_.pop_front()) {
      ARROW_RETURN_NOT_OK(Spill(runs_.front()));
      run_bytes_ -= runs_.front().bytes;
    }
    return Status::OK();
  });
  return Status::OK();
}

/// Most sources leave much of their share unused. Borrowing it does not show in the batches that
/// are replayed, since a spilled piece comes back as it was.
bool RowBuckets::HasRoom(int64_t next_bytes) {
  const int64_t lacking = run_bytes_ + next_bytes - memory_bytes_ - borrowed_.bytes();
  return lacking <= 0 || borrowed_.TryGrow(lacking, context_.memory().source_share() / 2);
}

Status RowBuckets::Sort(RowBuffer& rows, std::span<const int32_t> bucket_of_row, size_t buckets) {
  last_spilled_.resize(buckets);
  Run& run = runs_.emplace_back(Run{.piece_rows = rows.RowsIn(kBucketPieceBytes),
                                    .starts = std::vector<int64_t>(buckets + 1),
                                    .bytes = rows.bytes()});
  run_bytes_ += run.bytes;
  for (const int32_t bucket : bucket_of_row) ++run.starts[bucket + 1];
  std::partial_sum(run.starts.begin(), run.starts.end(), run.starts.begin());
  std::vector<int64_t> next = run.starts;
  std::vector<int64_t> order(bucket_of_row.size());
  for (int64_t row = 0; row < std::ssize(order); ++row) order[next[bucket_of_row[row]]++] = row;
  return rows.Reorder(order, run.piece_rows).Value(&run.pieces);
}

std::vector<RowBuffer::Piece> RowBuckets::Run::RowsOf(size_t bucket) const {
  std::vector<RowBuffer::Piece> own;
  if (bucket + 1 >= starts.size()) return own;
  const int64_t end = starts[bucket + 1];
  for (int64_t row = starts[bucket]; row < end; row += own.back()->num_rows()) {
    own.push_back(pieces[row / piece_rows]->Slice(row % piece_rows, end - row));
  }
  return own;
}

Status RowBuckets::Spill(const Run& run) {
  if (!spill_) ARROW_RETURN_NOT_OK(SpillFile::Create(context_.temp_dir()).Value(&spill_));
  for (size_t bucket = 0; bucket < last_spilled_.size(); ++bucket) {
    for (const auto& piece : run.RowsOf(bucket)) {
      ARROW_RETURN_NOT_OK(context_.CheckCancelled());
      // Each piece is read back only once, which takes less time than compressing it.
      ARROW_ASSIGN_OR_RAISE(const auto packed, RowBuffer::Pack(*piece, /*compresses=*/false));
      const auto previous = std::bit_cast<std::array<char, sizeof(Link)>>(last_spilled_[bucket]);
      last_spilled_[bucket] = {.offset = spill_->size(), .size = packed->size()};
      ARROW_RETURN_NOT_OK(spill_->Append(std::string_view(previous)));
      ARROW_RETURN_NOT_OK(spill_->Append(std::string_view(*packed)));
    }
  }
  return Status::OK();
}

Result<std::vector<RowBuckets::Link>> RowBuckets::SpilledPieces(size_t bucket) const {
  std::vector<Link> links;
  std::array<char, sizeof(Link)> previous{};
  for (Link link = last_spilled_[bucket]; link.size > 0; link = std::bit_cast<Link>(previous)) {
    links.push_back(link);
    ARROW_RETURN_NOT_OK(spill_->ReadAt(link.offset, previous));
  }
  std::ranges::reverse(links);
  return links;
}

Result<RowBuffer::Piece> RowBuckets::Load(Link link) const {
  ARROW_ASSIGN_OR_RAISE(auto packed, arrow::AllocateBuffer(link.size));
  ARROW_RETURN_NOT_OK(
      spill_->ReadAt(link.offset + int64_t{sizeof(Link)}, packed->mutable_span_as<char>()));
  return RowBuffer::Unpack(std::move(packed));
}

Status RowBuckets::Replay(int32_t bucket, const Take& take) const {
  return ReplayRange(bucket, bucket + 1, [](int32_t) { return Status::OK(); }, take);
}

Status RowBuckets::ReplayAll(const Start& start, const Take& take) const {
  return ReplayRange(0, last_spilled_.size(), start, take);
}

Status RowBuckets::ReplayRange(size_t first, size_t end, const Start& start,
                               const Take& take) const {
  // Spilled pieces are loaded ahead, also those of the next buckets.
  const size_t ahead = context_.TasksInFlight(kBucketPieceBytes, context_.memory().transit_share());
  std::deque<Link> unloaded;
  std::deque<size_t> counts;  // The number of spilled pieces of each bucket that is listed.
  size_t listed = first;
  TaskQueue<Result<RowBuffer::Piece>> loading(context_.pool());
  const auto load_ahead = [&]() -> Status {
    while (loading.size() < ahead && (!unloaded.empty() || listed < end)) {
      if (unloaded.empty()) {
        ARROW_ASSIGN_OR_RAISE(const std::vector<Link> links, SpilledPieces(listed++));
        unloaded.assign(links.begin(), links.end());
        counts.push_back(links.size());
      } else {
        loading.Push(std::bind_front(&RowBuckets::Load, this, unloaded.front()));
        unloaded.pop_front();
      }
    }
    return Status::OK();
  };
  for (size_t bucket = first; bucket < end; ++bucket, counts.pop_front()) {
    ARROW_RETURN_NOT_OK(load_ahead());
    ARROW_RETURN_NOT_OK(start(static_cast<int32_t>(bucket)));
    for (size_t left = counts.front(); left > 0; --left) {
      ARROW_ASSIGN_OR_RAISE(const RowBuffer::Piece piece, loading.Pop());
      ARROW_RETURN_NOT_OK(load_ahead());
      ARROW_RETURN_NOT_OK(Give(piece, take));
    }
    for (const Run& run : runs_) {
      for (const auto& piece : run.RowsOf(bucket)) ARROW_RETURN_NOT_OK(Give(piece, take));
    }
  }
  return Status::OK();
}

/// Gives a batch for each run of rows that came from one table.
Status RowBuckets::Give(RowBuffer::Piece piece, const Take& take) const {
  while (piece->num_rows() > 0) {
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
    const int64_t count = unsorted_.RowsOfFirstTable(*piece);
    ARROW_RETURN_NOT_OK(take(unsorted_.ToBatch(*piece->Slice(0, count))));
    piece = piece->Slice(count);
  }
  return Status::OK();
}

}  // namespace rowferry
