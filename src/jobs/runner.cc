#include "jobs/runner.h"

#include <algorithm>

#include "proof/checkpoint.h"
#include "proof/checkpoint/step_reader.h"

namespace rowferry {
namespace {

constexpr int64_t kLeastWriterBytes = 8 << 20;

}  // namespace

Status Runner::Run(Scan& scan, const std::string& state) {
  const WriterTask common{.schema = scan.schema(),
                          .state = state,
                          .split = std::ssize(receipts_),
                          .memory_bytes = context_.memory().sink_share()};
  // A limit means the first rows, which only one stream can tell.
  if (sink_.traits().one_stream || scan.limit() || scan.plan().splits.size() <= 1) {
    MergedSplits batches(scan, context_);
    ARROW_ASSIGN_OR_RAISE(std::optional<Receipt> receipt, Pump(batches, common));
    receipts_.push_back(*std::move(receipt));
    return scan.Verify();
  }
  receipts_.resize(scan.plan().splits.size());
  ARROW_RETURN_NOT_OK(ForEachSplit(scan, common, /*in_turn=*/false, [&](const WriterTask& task) {
    ARROW_ASSIGN_OR_RAISE(const auto reader, scan.Read(task.split));
    ARROW_ASSIGN_OR_RAISE(std::optional<Receipt> receipt, Pump(*reader, task));
    if (receipt) receipts_[task.split] = *std::move(receipt);
    return Status::OK();
  }));
  return scan.Verify();
}

Status Runner::RunSteps(Scan& scan, const std::string& state, proof::Checkpoint& checkpoint) {
  const WriterTask common{
      .schema = scan.schema(), .state = state, .memory_bytes = context_.memory().sink_share()};
  // A rejected row does not say which step it is of.
  const bool in_turn =
      sink_.traits().one_stream || context_.records_rejects() || scan.plan().splits.size() <= 1;
  ARROW_RETURN_NOT_OK(ForEachSplit(scan, common, in_turn, [&](const WriterTask& task) {
    return RunStepsOfSplit(scan, task, checkpoint);
  }));
  return scan.Verify();
}

Status Runner::ForEachSplit(const Scan& scan, WriterTask common, bool in_turn,
                            const SplitWork& work) {
  const auto splits = std::ssize(scan.plan().splits);
  int64_t writers = 1;
  if (!in_turn) {
    // A writer's memory shapes its output, so it follows from the budget and not from the threads.
    const int64_t writer_bytes = std::max(common.memory_bytes / 8, kLeastWriterBytes);
    writers = std::clamp<int64_t>(common.memory_bytes / writer_bytes, 1, context_.pool().threads());
    common.memory_bytes = writer_bytes;
  }
  const auto write = [&](int64_t split) {
    try {
      WriterTask task = common;
      task.split = split;
      return work(task);
    } catch (...) {
      return StatusOfCurrentException();
    }
  };
  std::vector<Status> outcomes(splits);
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
  for (const Status& outcome : outcomes) ARROW_RETURN_NOT_OK(outcome);
  return Status::OK();
}

Status Runner::RunStepsOfSplit(Scan& scan, WriterTask task, proof::Checkpoint& checkpoint) {
  const std::optional<int64_t> first_step = checkpoint.NextStep(task.split);
  if (!first_step) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const auto split, scan.Read(task.split));
  proof::StepReader reader(*split, checkpoint.step_rows());
  for (task.attempt = *first_step;; ++task.attempt) {
    reader.StartStep();
    ARROW_ASSIGN_OR_RAISE(std::optional<Receipt> receipt, Pump(reader, task));
    if (!receipt) return Status::OK();
    ARROW_RETURN_NOT_OK(checkpoint.Record({.receipt = *std::move(receipt),
                                           .rows_read = reader.rows(),
                                           .last_key = reader.last_key()}));
    if (!reader.last_key()) return Status::OK();
  }
}

// For files, earlier splits run on after a failure, so that the error is the same on any thread
// count. A store keeps what it is sent, so there all stop at once.
bool Runner::IsOvertaken(int64_t split) const {
  const int64_t failed = first_failed_split_;
  return failed < split || (failed != INT64_MAX && !sink_.traits().atomic);
}

Result<std::optional<Receipt>> Runner::Pump(SplitReader& reader, const WriterTask& task) {
  ARROW_ASSIGN_OR_RAISE(const auto writer, sink_.OpenWriter(task));
  while (!IsOvertaken(task.split)) {
    ARROW_ASSIGN_OR_RAISE(const std::optional<Batch> batch, reader.Next());
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
    if (!batch) {
      ARROW_ASSIGN_OR_RAISE(Receipt receipt, writer->Finish());
      return std::optional(std::move(receipt));
    }
    rows_read_ += batch->num_rows() + std::ssize(batch->rejected);
    for (const RejectedRow& row : batch->rejected) ARROW_RETURN_NOT_OK(context_.Reject(row));
    ARROW_RETURN_NOT_OK(writer->Write(*batch));
    if (on_batch_) ARROW_RETURN_NOT_OK(on_batch_(*batch));
    context_.progress().rows += batch->num_rows();
  }
  return std::nullopt;
}

}  // namespace rowferry
