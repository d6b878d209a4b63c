#include "checks/state/state.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "core/text.h"
#include "engine/formats.h"
#include "engine/proof_options.h"
#include "file_tables/file_series.h"
#include "file_tables/file_sink.h"
#include "file_tables/folder_commit.h"
#include "file_tables/folder_content.h"
#include "file_tables/listing.h"
#include "file_tables/options.h"
#include "options/common_options.h"
#include "storage/base/file_url.h"
#include "storage/registry.h"
#include "table/options.h"

namespace rowferry::checks {
namespace {

Result<std::string> VersionOfOutput(FileSystem& files, const std::string& path) {
  ARROW_ASSIGN_OR_RAISE(const FileFacts facts, files.Examine(path));
  if (facts.kind != FileFacts::Kind::kFile) return "";
  return Printable(fmt::format("{}:{}", facts.size, facts.version));
}

}  // namespace

Result<StateOptions> StateOptions::From(const Options& options) {
  const std::string changed = ToLower(options.Text(kChangedFiles));
  StateOptions state{.path = options.Text(kState),
                     .field = options.Text(kStateField),
                     .is_dry_run = options.Flag(kDryRun),
                     .skips_bad_files = options.Flag(kSkipBadFiles),
                     .overwrites = options.Flag(kOverwrite),
                     .has_checkpoint = options.Has(kCheckpoint)};
  if (changed == "skip") state.changed_files = ChangedFiles::kSkip;
  if (changed == "copy") state.changed_files = ChangedFiles::kCopy;
  for (const Option* option : {&kState, &kStateField, &kChangedFiles}) {
    if (state.path.empty() && options.Has(*option)) {
      return UsageError("--{} needs a file to keep the state in", option->name)
          .Remedy("pass --state FILE");
    }
  }
  if (state.path.empty()) return state;
  const bool has_field = options.Has(kStateField);
  const std::array conflicts{
      std::pair(options.Has(kLimit), "--limit, which would leave out rows for good"),
      std::pair(options.Flag(kReplacePartitions),
                "--replace-partitions, which would delete the rows of earlier runs"),
      std::pair(options.Has(kOutWriteId), "--out-write-id, since it gives each run its own"),
      std::pair(has_field && options.Has(kCheckpoint), "both --state-field and --checkpoint"),
      std::pair(has_field && options.Has(kChangedFiles), "both --state-field and --changed-files"),
      std::pair(has_field && state.skips_bad_files, "both --state-field and --skip-bad-files"),
      std::pair(state.skips_bad_files && options.Has(kSort), "both --skip-bad-files and --sort")};
  for (const auto& [applies, what] : conflicts) {
    if (applies) return UsageError("--state does not go with {}", what);
  }
  for (const Option* option : {&kCheckpoint, &kRejects, &kReport}) {
    if (options.Has(*option) && IsSameFile(state.path, options.Text(*option))) {
      return UsageError("--state and --{} name the same file", option->name);
    }
  }
  return state;
}

class CopyState::CommittingSink final : public SinkWrapper {
 public:
  CommittingSink(std::unique_ptr<Sink> sink, CopyState& state)
      : SinkWrapper(std::move(sink)), state_(state) {}

  Result<std::string> Prepare(const TableInfo& table) override {
    ARROW_ASSIGN_OR_RAISE(std::string prepared, inner().Prepare(table));
    ARROW_RETURN_NOT_OK(state_.NoteStaging(prepared));
    return prepared;
  }

  Status Commit(std::span<const Receipt> receipts) override {
    // After a power cut, the state must not know of rows that the disk has lost.
    ARROW_RETURN_NOT_OK(state_.SyncStagedFiles(receipts));
    return state_.Commit([&] { return inner().Commit(receipts); });
  }

 private:
  CopyState& state_;
};

Result<std::unique_ptr<CopyState>> CopyState::Open(const std::string& destination,
                                                   Context& context) {
  ARROW_ASSIGN_OR_RAISE(StateOptions options, StateOptions::From(context.options()));
  if (options.path.empty()) return nullptr;
  std::unique_ptr<CopyState> state(new CopyState(destination, std::move(options), context));
  ARROW_RETURN_NOT_OK(state->ChooseTarget());
  ARROW_RETURN_NOT_OK(state->Load());
  return state;
}

// After a kill between a store's commit and the state's, the next run sends the rows again.
Status CopyState::CheckSink(const OpenedSink& sink) const {
  if (!sink.Has(Ability::kKeylessAppend) || context_.options().Has(kKey)) return Status::OK();
  return UsageError("with --state, a killed run could add its rows to the table twice")
      .Remedy("pass --key");
}

Status CopyState::ChooseTarget() {
  std::error_code ignored;
  folder_ = std::filesystem::absolute(options_.path, ignored).lexically_normal().parent_path();
  const bool is_store = FindStore(destination_, Role::kWriting) != nullptr;
  if (!is_store && !FileSystemOf(destination_, context_)->IsDirect(destination_)) {
    target_ = IsFolderDestination(destination_, context_) ? Target::kFolder : Target::kFile;
  }
  if (options_.overwrites && (is_store || target_ == Target::kFolder)) {
    return UsageError("with --state, --overwrite would delete the rows of earlier runs")
        .Remedy(is_store ? "leave it out" : "pass --append instead");
  }
  const std::string way = PathFromState(
      options_.path, std::filesystem::absolute(destination_, ignored).lexically_normal());
  const bool is_inside = target_ == Target::kFolder && !way.starts_with("..");
  if (IsSameFile(options_.path, destination_) ||
      (is_inside && !IsBookkeeping(NameOf(way), false))) {
    return UsageError("the state file would be a part of the destination")
        .Remedy("give --state a name beside it");
  }
  if (target_ == Target::kFile && !options_.overwrites && !context_.options().Flag(kAppend) &&
      FileSystemOf(destination_, context_)->Exists(destination_)) {
    return IoError("the file already exists")
        .At({.location = destination_})
        .Remedy(
            "to collect the rows of all runs, write to a folder with --append; --overwrite "
            "replaces the file by just the new rows");
  }
  if (target_ != Target::kFolder) return Status::OK();
  const std::string unique = TemporaryName();
  write_id_ = unique.substr(unique.rfind('-') + 1);
  return context_.SetOption(kOutWriteId, write_id_);
}

Status CopyState::Load() {
  std::error_code ignored;
  if (options_.is_dry_run && !std::filesystem::exists(options_.path, ignored)) {
    file_ = std::make_unique<StateFile>();
  } else {
    ARROW_ASSIGN_OR_RAISE(file_, StateFile::Open(options_.path));
  }
  if (const std::optional<PendingCommit>& commit = file_->pending()) {
    ARROW_ASSIGN_OR_RAISE(const bool was_committed, WasCommitted(*commit));
    if (!options_.is_dry_run) DiscardStagedFiles(*commit);
    file_->Resolve(was_committed);
    if (!options_.is_dry_run) ARROW_RETURN_NOT_OK(file_->Save());
  }
  const std::optional<Watermark>& mark = file_->watermark;
  if (mark ? mark->column != options_.field : !options_.field.empty() && !file_->files.empty()) {
    return UsageError("the state was kept {}",
                      mark ? "with --state-field " + Quoted(mark->column) : "without --state-field")
        .At({.location = options_.path})
        .Remedy("give the same option again, or another --state");
  }
  WarnOfMissingRows();
  if (options_.field.empty()) {
    new_files_.emplace(file_->files, folder_, options_.changed_files, context_);
  } else {
    new_rows_.emplace(options_.field, mark.value_or(Watermark()), context_);
  }
  return Status::OK();
}

std::string CopyState::ShownDestination() const {
  const std::string path = PathFromState(WithoutSecrets(destination_), folder_);
  return Printable(path.substr(0, path.find_last_not_of('/') + 1));
}

// Each run may well write a file of another name, but a folder or a store is meant to hold all
// rows.
void CopyState::WarnOfMissingRows() {
  const std::string& earlier = file_->destination;
  if (earlier.empty() || target_ == Target::kFile) return;
  const bool is_gone =
      target_ == Target::kFolder && !FileSystemOf(destination_, context_)->Exists(destination_);
  if (earlier == ShownDestination() && !is_gone) return;
  context_.Say(Severity::kWarning,
               fmt::format("earlier runs copied rows to {}{}, and they are not copied again; "
                           "remove {} to copy all",
                           Quoted(earlier), earlier == ShownDestination() ? ", which is gone" : "",
                           Quoted(options_.path)));
}

std::string CopyState::Resolved(const std::string& stored) const {
  if (stored.empty() || stored.contains("://")) return stored;
  return (std::filesystem::path(folder_) / stored).lexically_normal();
}

Status CopyState::NoteStaging(const std::string& sink_state) {
  if (target_ != Target::kFolder || options_.has_checkpoint) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const Staging staging, Staging::Deserialize(sink_state));
  staging_ = staging.folder;
  return file_->Begin({.destination = PathFromState(destination_, folder_),
                       .write_id = write_id_,
                       .staging = PathFromState(staging_, folder_)});
}

// One call for all files takes little longer than a call for one. A checkpoint has synced its
// steps.
Status CopyState::SyncStagedFiles(std::span<const Receipt> receipts) {
  if (staging_.empty()) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const std::vector<StagedFile> staged, StagedFilesOf(receipts));
  std::vector<std::string> paths;
  paths.reserve(staged.size());
  for (const StagedFile& file : staged) paths.push_back(JoinPath(staging_, file.name));
  return FileSystemOf(staging_, context_)->Sync(paths);
}

// Programs that read hidden folders too would otherwise see those rows twice.
void CopyState::DiscardStagedFiles(const PendingCommit& commit) {
  const std::string staging = Resolved(commit.staging);
  // The name comes from a file that anybody may have edited.
  if (!IsStagingName(NameOf(staging))) return;
  const auto files = FileSystemOf(staging, context_);
  DiscardStaging(*files, staging);
  // A staging folder moves into a destination that appeared during its run.
  DiscardStaging(*files, JoinPath(Resolved(commit.destination), NameOf(staging)));
}

Result<bool> CopyState::WasCommitted(const PendingCommit& commit) {
  const std::string destination = Resolved(commit.destination);
  // A store takes the same rows again without harm, and nobody can tell what became of a pipe.
  if (destination.empty()) return false;
  const auto files = FileSystemOf(destination, context_);
  if (commit.write_id.empty()) {
    ARROW_ASSIGN_OR_RAISE(const std::string version, VersionOfOutput(*files, destination));
    return !version.empty() && version != commit.old_version;
  }
  if (!options_.is_dry_run) ARROW_RETURN_NOT_OK(RecoverFolder(*files, destination, context_));
  ARROW_ASSIGN_OR_RAISE(const auto held, ListHeldFiles(*files, destination));
  return std::ranges::contains(held, commit.write_id, &HeldFile::write_id);
}

std::unique_ptr<Sink> CopyState::Wrap(std::unique_ptr<Sink> sink) {
  if (options_.is_dry_run) return sink;
  return std::make_unique<CommittingSink>(std::move(sink), *this);
}

Result<std::optional<OpenedSource>> CopyState::OpenNew(std::span<const std::string> locations,
                                                       ScanRequest request) {
  if (new_rows_) ARROW_RETURN_NOT_OK(new_rows_->Narrow(request));
  request.continues_earlier = !file_->files.empty();
  Result<OpenedSource> found = FindSource(locations, std::move(request), context_, destination_);
  // An empty inbox has nothing new.
  if (!found.ok() && locations.size() == 1 && Error::From(found.status()).is_no_table) {
    return std::nullopt;
  }
  ARROW_RETURN_NOT_OK(found);
  if (new_files_) {
    InputFiles& files = found->arguments.files;
    if (files.empty()) {
      return UsageError("--state cannot tell what is new in a store")
          .Remedy("pass --state-field with a column that grows, such as a time of change");
    }
    std::erase_if(files, [this](const auto& file) {
      return NameOf(file->path()) == NameOf(options_.path) &&
             IsSameFile(file->path(), options_.path);
    });
    ARROW_RETURN_NOT_OK(new_files_->Select(files));
    if (files.empty()) return std::nullopt;
  }
  ARROW_ASSIGN_OR_RAISE(OpenedSource opened, OpenFoundSource(*std::move(found), context_));
  if (!new_rows_) return opened;
  if (std::exchange(has_rows_source_, true)) {
    return UsageError("--state-field needs one table, not a sheet for each source");
  }
  return new_rows_->Filtered(std::move(opened));
}

void CopyState::NotePlan(const Plan& plan) {
  for (const Split& split : plan.splits) planned_files_.insert(split.file);
}

Status CopyState::FinishWithoutRows() {
  context_.SayTallies();
  context_.Say(Severity::kNote, fmt::format("nothing is new since the copies that {} records",
                                            Quoted(options_.path)));
  return options_.is_dry_run ? Status::OK() : file_->Save();
}

Result<PendingCommit> CopyState::DescribeCommit() {
  PendingCommit commit{.write_id = write_id_};
  if (!staging_.empty()) commit.staging = PathFromState(staging_, folder_);
  if (target_ != Target::kStoreOrPipe) commit.destination = PathFromState(destination_, folder_);
  if (target_ == Target::kFile) {
    ARROW_ASSIGN_OR_RAISE(commit.old_version,
                          VersionOfOutput(*FileSystemOf(destination_, context_), destination_));
  }
  if (new_rows_) {
    ARROW_ASSIGN_OR_RAISE(commit.watermark, new_rows_->Finish());
  }
  if (!new_files_) return commit;
  for (const auto& [path, file] : new_files_->selected()) {
    // A bad file has no split. It stays new, so that it is copied once it is repaired.
    if (!options_.skips_bad_files || planned_files_.contains(path)) commit.files.push_back(file);
  }
  return commit;
}

Status CopyState::Commit(const std::function<Status()>& commit) {
  ARROW_ASSIGN_OR_RAISE(PendingCommit pending, DescribeCommit());
  ARROW_RETURN_NOT_OK(file_->Begin(std::move(pending)));
  const Status committed = commit();
  if (OutcomeOf(committed) == StepOutcome::kUnknown) return committed;
  Status saved;
  if (committed.ok() && target_ != Target::kStoreOrPipe) {
    saved = FileSystemOf(destination_, context_)->Sync({&destination_, 1});
  }
  file_->Resolve(committed.ok());
  if (committed.ok()) file_->destination = ShownDestination();
  if (saved.ok()) saved = file_->Save();
  if (committed.ok() && !saved.ok()) {
    context_.Say(Severity::kWarning,
                 "the rows are copied, but the next run must complete the state: " +
                     Error::From(saved).cause);
  }
  return committed;
}

}  // namespace rowferry::checks
