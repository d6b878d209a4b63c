#include "engine/runner.h"

#include <algorithm>

namespace rowferry {
namespace {

constexpr int64_t kLeastWriterBytes = 8 << 20;

}  // namespace

Status Runner::Run(Scan& scan, const std::string& state) {
  const WriterTask task{.schema = scan.schema(),
                        .state = state,
                        .split = std::ssize(receipts_),
                        .memory_bytes = context_.memory().sink_share()};
  // A limit means the first rows, which only one stream can tell.
  if (sink_.traits().one_stream || scan.limit() || scan.plan().splits.size() <= 1) {
    MergedSplits batches(scan, context_);
    ARROW_ASSIGN_OR_RAISE(receipts_.emplace_back(), Pump(batches, task));
  } else {
    ARROW_RETURN_NOT_OK(RunEachSplit(scan, task));
  }
  return scan.Verify();
}

Status Runner::RunEachSplit(Scan& scan, const WriterTask& common) {
  const auto splits = std::ssize(scan.plan().splits);
  // A writer's memory shapes its output, so it follows from the budget and not from the threads.
  const int64_t writer_bytes = std::max(common.memory_bytes / 8, kLeastWriterBytes);
  const int64_t writers =
      std::clamp<int64_t>(common.memory_bytes / writer_bytes, 1, context_.pool().threads());
  std::vector<Result<Receipt>> outcomes(splits, Receipt());
  const auto write = [&](int64_t split) -> Result<Receipt> {
    try {
      WriterTask task = common;
      task.split = split;
      task.memory_bytes = writer_bytes;
      ARROW_ASSIGN_OR_RAISE(const auto reader, scan.Read(split));
      return Pump(*reader, task);
    } catch (...) {
      return StatusOfCurrentException();
    }
  };
  std::atomic<int64_t> next = 0;
  ARROW_RETURN_NOT_OK(ParallelFor(context_.pool(), writers, [&](size_t /*writer*/) {
    for (int64_t split = next++; split < splits && !IsOvertaken(split); split = next++) {
      outcomes[split] = write(split);
      int64_t first = first_failed_split_;
      while (!outcomes[split].ok() && split < first &&
             !first_failed_split_.compare_exchange_weak(first, split)) {
      }
    }
    return Status::OK();
  }));
  for (Result<Receipt>& outcome : outcomes) {
    ARROW_ASSIGN_OR_RAISE(receipts_.emplace_back(), std::move(outcome));
  }
  return Status::OK();
}

// For files, earlier splits run on after a failure, so that the error is the same on any thread
// count. A store keeps what it is sent, so there all stop at once.
bool Runner::IsOvertaken(int64_t split) const {
  const int64_t failed = first_failed_split_;
  return failed < split || (failed != INT64_MAX && !sink_.traits().atomic);
}

Result<Receipt> Runner::Pump(SplitReader& reader, const WriterTask& task) {
  ARROW_ASSIGN_OR_RAISE(const auto writer, sink_.OpenWriter(task));
  while (!IsOvertaken(task.split)) {
    ARROW_ASSIGN_OR_RAISE(const std::optional<Batch> batch, reader.Next());
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
    if (!batch) return writer->Finish();
    rows_read_ += batch->num_rows() + std::ssize(batch->rejected);
    for (const RejectedRow& row : batch->rejected) ARROW_RETURN_NOT_OK(context_.Reject(row));
    ARROW_RETURN_NOT_OK(writer->Write(*batch));
    context_.progress().rows += batch->num_rows();
  }
  // Never committed: the split that overtook this one fails the run.
  return Receipt();
}

}  // namespace rowferry
