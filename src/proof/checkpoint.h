#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/resumable.h"
#include "engine/open.h"
#include "proof/checkpoint/checkpoint_file.h"

namespace rowferry::proof {

/// Does --checkpoint: knows which steps of a copy are done, and brings both ends to that point.
class Checkpoint {
 public:
  using Phase = CheckpointFile::Phase;

  /// Fails if this copy could not be continued. It changes nothing.
  static Status CheckPossible(const OpenedSource& source, const OpenedSink& destination,
                              const Options& options);
  /// Fails if the file belongs to another copy, or the source's files have changed.
  static Result<std::unique_ptr<Checkpoint>> Open(JobIdentity job, const OpenedSource& source,
                                                  Sink& sink, Context& context);

  /// Whether an earlier run began this copy.
  [[nodiscard]] bool resumes() const { return resumes_; }
  [[nodiscard]] Phase phase() const { return file_->phase(); }
  [[nodiscard]] const std::vector<Step>& steps() const { return file_->steps(); }
  [[nodiscard]] std::vector<Receipt> Receipts() const;
  /// Of the source's files, as TableInfo gives them.
  [[nodiscard]] const std::map<std::string, std::string>& digests() const { return digests_; }

  /// If it resumes, gives the source the plan of the first run, less what was copied.
  [[nodiscard]] OpenedSource Continued(OpenedSource source) const;
  /// Stands for Sink::Prepare.
  Result<std::string> Prepare(const TableInfo& table, const Plan& plan);

  // Any thread may call these.

  /// Nothing if a step is a whole split.
  [[nodiscard]] std::optional<int64_t> step_rows() const { return step_rows_; }
  /// The number of a split's next step, as the run began. Nothing if the split was finished.
  [[nodiscard]] std::optional<int64_t> NextStep(int64_t split) const;
  /// It belongs to the next step that is recorded, so steps must then follow each other.
  void AddRejected(Step::Rejection rejection);
  Status Record(Step step);

  Status Commit(const std::function<Status()>& commit);
  /// After a failure. Returns what became of the destination.
  std::string Abort();

 private:
  Checkpoint(JobIdentity job, Sink& sink);

  Status TakeUp();

  JobIdentity job_;
  Sink& sink_;
  ResumableSink& resumable_sink_;
  std::unique_ptr<CheckpointFile> file_;
  std::map<std::string, std::string> digests_;
  std::optional<int64_t> step_rows_;
  bool resumes_ = false;
  std::map<int64_t, std::optional<int64_t>> next_steps_;
  std::map<int64_t, std::string> last_keys_;
  std::mutex mutex_;
  std::vector<Step::Rejection> rejected_;
};

}  // namespace rowferry::proof
