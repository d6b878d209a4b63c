#include "proof/checkpoint.h"

#include <algorithm>

#include "core/common_options.h"
#include "core/text.h"
#include "engine/digest.h"
#include "storage/remote/file_url.h"

namespace rowferry::proof {
namespace {

/// Reads by the plan of the first run, so that all steps have the same splits and columns.
class ContinuedSource final : public Source {
 public:
  ContinuedSource(std::unique_ptr<Source> source, bool is_store, std::string plan,
                  std::map<int64_t, std::string> last_keys)
      : source_(std::move(source)),
        is_store_(is_store),
        plan_(std::move(plan)),
        last_keys_(std::move(last_keys)) {}

  Result<Plan> MakePlan() override {
    ARROW_ASSIGN_OR_RAISE(Plan plan, Plan::Deserialize(plan_));
    if (!is_store_) return plan;
    return dynamic_cast<ResumableSource&>(*source_).Resume(std::move(plan), last_keys_);
  }

  Result<std::unique_ptr<SplitReader>> Read(const Plan& plan, size_t split) override {
    return source_->Read(plan, split);
  }

 private:
  std::unique_ptr<Source> source_;
  bool is_store_;
  std::string plan_;
  std::map<int64_t, std::string> last_keys_;
};

Error Impossible(std::string_view cause, std::string remedy) {
  return UsageError("--checkpoint cannot continue a copy {}", cause).Remedy(std::move(remedy));
}

}  // namespace

Status Checkpoint::CheckPossible(const OpenedSource& source, const OpenedSink& destination,
                                 const Options& options) {
  const auto* sink = dynamic_cast<const ResumableSink*>(destination.sink.get());
  if (sink == nullptr && destination.connector->schemes.empty()) {
    return Impossible("into one file or a pipe", "end the destination with / to write a folder");
  }
  if (sink == nullptr) {
    return Impossible(fmt::format("into {}", destination.connector->name), "leave it out");
  }
  ARROW_RETURN_NOT_OK(sink->CheckResumable());
  if (options.Has(kLimit)) return Impossible("that has a --limit", "select rows with --where");
  const InputFiles& files = source.arguments.files;
  if (std::ranges::any_of(files, &InputFile::is_pipe)) {
    return Impossible("from a pipe", "save it as a file first");
  }
  if (!files.empty()) return Status::OK();
  const auto* store = dynamic_cast<const ResumableSource*>(source.source.get());
  if (store != nullptr) return store->CheckResumable();
  return Impossible(fmt::format("from {}", source.connector->name), "leave it out");
}

Checkpoint::Checkpoint(JobIdentity job, Sink& sink)
    : job_(std::move(job)), sink_(sink), resumable_sink_(dynamic_cast<ResumableSink&>(sink)) {}

Result<std::unique_ptr<Checkpoint>> Checkpoint::Open(JobIdentity job, const OpenedSource& source,
                                                     Sink& sink, Context& context) {
  std::unique_ptr<Checkpoint> checkpoint(new Checkpoint(std::move(job), sink));
  const InputFiles& files = source.arguments.files;
  if (files.empty() && dynamic_cast<const ResumableSource&>(*source.source).resumes_by_key()) {
    checkpoint->step_rows_ = context.options().Integer(kCheckpointRows);
  }
  ARROW_ASSIGN_OR_RAISE(checkpoint->digests_, ContentDigests(files, context));
  for (const auto& [path, digest] : checkpoint->digests_) {
    checkpoint->job_.files[Printable(WithoutSecrets(path))] = digest;
  }
  ARROW_ASSIGN_OR_RAISE(checkpoint->file_,
                        CheckpointFile::Open(context.options().Text(kCheckpoint)));
  if (checkpoint->phase() != Phase::kNew) ARROW_RETURN_NOT_OK(checkpoint->TakeUp());
  return checkpoint;
}

Status Checkpoint::TakeUp() {
  if (const std::string change = job_.ChangeSince(file_->start().job); !change.empty()) {
    return DataError("the checkpoint is of another copy: {}", change)
        .At({.location = file_->path()})
        .Remedy("undo that change to continue, or remove the checkpoint to start again");
  }
  resumes_ = true;
  for (const Step& step : steps()) {
    const int64_t split = step.receipt.split;
    if (NextStep(split) != step.receipt.attempt) {
      return DataError("the checkpoint is damaged: its steps do not follow each other")
          .At({.location = file_->path()})
          .Remedy("remove it to start again");
    }
    next_steps_[split] = step.last_key ? std::optional(step.receipt.attempt + 1) : std::nullopt;
    last_keys_.erase(split);
    if (step.last_key) last_keys_[split] = *step.last_key;
  }
  const bool has_committed =
      phase() == Phase::kCommitting && resumable_sink_.HasCommitted(file_->start().sink_state);
  return has_committed ? file_->Enter(Phase::kComplete) : Status::OK();
}

std::vector<Receipt> Checkpoint::Receipts() const {
  std::vector<Receipt> receipts;
  for (const Step& step : steps()) receipts.push_back(step.receipt);
  std::ranges::stable_sort(receipts, {}, &Receipt::split);
  return receipts;
}

OpenedSource Checkpoint::Continued(OpenedSource source) const {
  if (!resumes_) return source;
  source.source = std::make_unique<ContinuedSource>(
      std::move(source.source), source.arguments.files.empty(), file_->start().plan, last_keys_);
  return source;
}

Result<std::string> Checkpoint::Prepare(const TableInfo& table, const Plan& plan) {
  if (resumes_) return resumable_sink_.Resume(table, file_->start().sink_state);
  CheckpointFile::Start start{.job = job_};
  ARROW_ASSIGN_OR_RAISE(start.plan, plan.Serialize());
  ARROW_ASSIGN_OR_RAISE(start.sink_state, sink_.Prepare(table));
  ARROW_RETURN_NOT_OK(file_->Begin(start));
  return std::move(start.sink_state);
}

std::optional<int64_t> Checkpoint::NextStep(int64_t split) const {
  const auto found = next_steps_.find(split);
  return found == next_steps_.end() ? 0 : found->second;
}

void Checkpoint::AddRejected(Step::Rejection rejection) {
  const std::scoped_lock lock(mutex_);
  rejected_.push_back(std::move(rejection));
}

Status Checkpoint::Record(Step step) {
  ARROW_RETURN_NOT_OK(resumable_sink_.Persist(step.receipt));
  const std::scoped_lock lock(mutex_);
  step.rejected = std::exchange(rejected_, {});
  return file_->Add(std::move(step));
}

Status Checkpoint::Commit(const std::function<Status()>& commit) {
  ARROW_RETURN_NOT_OK(file_->Enter(Phase::kCommitting));
  ARROW_RETURN_NOT_OK(commit());
  return file_->Enter(Phase::kComplete);
}

std::string Checkpoint::Abort() {
  // With nothing to continue, the next run should be free to mend the source or the options.
  if (steps().empty()) {
    file_->Remove();
    return sink_.Abort();
  }
  resumable_sink_.Suspend();
  int64_t rows = 0;
  for (const Step& step : steps()) rows += step.receipt.rows;
  return fmt::format("{} records {} as done; the same command continues from there",
                     Printable(file_->path()), Counted(rows, "row"));
}

}  // namespace rowferry::proof
