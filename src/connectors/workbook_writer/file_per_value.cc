#include "connectors/workbook_writer/file_per_value.h"

#include <algorithm>
#include <climits>
#include <map>

#include "connectors/workbook_writer/connectors.h"
#include "core/text.h"
#include "file_tables/file_sink.h"
#include "file_tables/folder_commit.h"
#include "file_tables/folder_lock.h"
#include "file_tables/options.h"
#include "io/compression.h"
#include "options/common_options.h"
#include "storage/base/file_url.h"
#include "storage/base/steps.h"
#include "storage/output_file.h"
#include "storage/registry.h"
#include "workbook/containers/binary/unicode.h"
#include "workbook/layout/table/named_groups.h"

namespace rowferry::writing {
namespace {

/// Makes a value safe in a file name: it can neither leave the folder nor hide the file, and it is
/// valid on Windows too.
std::string SafePart(std::string_view value) {
  std::string part = IsUtf8(value) ? std::string(value) : Printable(value);
  std::ranges::replace_if(
      part,
      [](char c) { return (c >= 0 && c < ' ') || std::string_view("/\\:*?\"<>|\x7F").contains(c); },
      '_');
  if (part.front() == '.' || part.front() == ' ') part.front() = '_';
  return part;
}

Result<std::string> CheckedName(const std::string& name) {
  if (!IsUtf8(name)) return UsageError("the file name {} is not valid UTF-8", Quoted(name));
  if (name.size() <= NAME_MAX) return name;
  return DataError("the value makes a file name of {} bytes; the most is {}", name.size(),
                   NAME_MAX);
}

// The number of files is limited because their list is held in memory.
constexpr NamedGroups::Rules kFileRules{
    .noun = "file", .most = 100'000, .make_part = SafePart, .make_name = CheckedName};

size_t StartOfName(const std::string& location) { return location.rfind('/') + 1; }

class FilePerValueSink final : public Sink {
 public:
  FilePerValueSink(const std::string& location, FilesPerValue how, Context& context)
      : prefix_(location.substr(0, StartOfName(location))),
        folder_(prefix_.empty() ? "." : FolderOf(location)),
        pattern_(location.substr(StartOfName(location))),
        how_(std::move(how)),
        context_(context),
        disk_(FileSystemOf(location, context)),
        settings_(FileSinkSettings::From(context.options())) {}

  [[nodiscard]] Abilities Adjust(Abilities declared) const override {
    return declared.Without(Ability::kParallelWriters)
        .Without(Ability::kResumeWriting)
        .Without(Ability::kTablePerSource);
  }

  Result<std::string> Prepare(const TableInfo& table) override {
    ARROW_RETURN_NOT_OK(At({.location = folder_}, disk_->CheckWritable()));
    if (!disk_->creates_folders() && !disk_->Exists(folder_)) {
      return IoError("the folder {} does not exist", Quoted(folder_))
          .Remedy("create the folder first");
    }
    ARROW_RETURN_NOT_OK(RecoverFolder(*disk_, folder_, context_));
    const std::string staging = JoinPath(folder_, TemporaryName());
    if (const Status made = disk_->MakeFolder(staging); !made.ok()) {
      Error error = Error::From(made);
      error.place.location = folder_;
      return error;
    }
    staging_ = staging;
    if (disk_->is_object_store()) {
      ARROW_RETURN_NOT_OK(WriteSmallFile(*disk_, JoinPath(staging_, kSuccessFile),
                                         fmt::format("{}\n", NameOf(staging_))));
    }
    return table.name;
  }

  Result<std::unique_ptr<SplitWriter>> OpenWriter(const WriterTask& task) override {
    files_.clear();
    parts_.clear();
    // Files are written after all rows have arrived, so the encoder can use the memory of the
    // batches in transit. A quarter is kept back, since a file with a sheet for each value buffers
    // its rows again.
    ARROW_ASSIGN_OR_RAISE(auto groups, NamedGroups::Make(pattern_, task.schema, kFileRules,
                                                         task.memory_bytes * 3 / 4, context_));
    return std::make_unique<Writer>(*this, std::move(groups), task);
  }

  Status Commit(std::span<const Receipt> /*receipts*/) override {
    if (files_.empty()) {
      context_.Say(Severity::kWarning, "there are no rows, and so no files");
      DiscardStaging(*disk_, std::exchange(staging_, ""));
      return Status::OK();
    }
    CommitPlan plan;
    std::vector<std::string> staged{staging_};
    for (const File& file : files_) {
      plan.new_files.push_back({.staged = file.staged, .path = file.name});
      staged.push_back(JoinPath(staging_, file.staged));
      if (file.old.kind != FileFacts::Kind::kMissing) plan.old_files.push_back(file.name);
    }
    if (!plan.old_files.empty()) ARROW_RETURN_NOT_OK(disk_->Sync(staged));
    ARROW_ASSIGN_OR_RAISE(const auto lock,
                          FolderLock::Acquire(*disk_, folder_, std::string(NameOf(staging_)),
                                              /*keeps_staging=*/false, context_));
    if (const Status checked = CheckUnchanged(*lock); !checked.ok()) {
      std::ignore = lock->Release();
      return checked;
    }
    Status applied = ApplyPlan(*disk_, folder_, *lock, std::move(plan), context_);
    is_in_doubt_ = OutcomeOf(applied) == StepOutcome::kUnknown;
    if (applied.ok()) staging_.clear();
    return applied;
  }

  std::string Abort() override {
    const std::string name = Printable(WithoutSecrets(prefix_ + pattern_));
    if (is_in_doubt_) {
      return fmt::format(
          "the files {} may or may not have been put in place; nothing was deleted, and the next "
          "copy into their folder finishes or undoes the commit",
          name);
    }
    if (!staging_.empty()) DiscardStaging(*disk_, std::exchange(staging_, ""));
    return fmt::format("no file {} was created or changed", name);
  }

  [[nodiscard]] std::optional<std::vector<WrittenPart>> WrittenParts() const override {
    return parts_;
  }

 private:
  class Writer final : public SplitWriter {
   public:
    Writer(FilePerValueSink& sink, std::unique_ptr<NamedGroups> groups, WriterTask task)
        : sink_(sink), groups_(std::move(groups)), task_(std::move(task)) {}

    Status Write(const Batch& batch) override { return groups_->Add(batch); }

    Result<Receipt> Finish() override {
      Receipt receipt{.split = task_.split, .attempt = task_.attempt};
      ARROW_ASSIGN_OR_RAISE(const std::vector<std::string> names, groups_->Seal());
      ARROW_RETURN_NOT_OK(sink_.CheckLetterCase(names));
      for (const std::string& name : names) {
        ARROW_ASSIGN_OR_RAISE(const int64_t rows, sink_.WriteFile(name, *groups_, task_));
        receipt.rows += rows;
      }
      return receipt;
    }

   private:
    FilePerValueSink& sink_;
    std::unique_ptr<NamedGroups> groups_;
    WriterTask task_;
  };

  struct File {
    std::string name;
    std::string staged;
    FileFacts old;  ///< These describe the file that this one replaces or adds to.
  };

  /// Names that differ only in letter case are one file on Windows and macOS.
  Status CheckLetterCase(std::span<const std::string> names) {
    std::map<std::u16string, std::string_view> by_key;
    for (const std::string& name : names) by_key.emplace(NameKey(name), name);
    ARROW_ASSIGN_OR_RAISE(const auto entries, At({.location = folder_}, disk_->List(folder_)));
    for (const FolderEntry& entry : entries) {
      const auto same = IsUtf8(entry.name) ? by_key.find(NameKey(entry.name)) : by_key.end();
      if (same == by_key.end() || same->second == entry.name) continue;
      return DataError("a value gives the file name {}, and the folder has {}",
                       Quoted(same->second), Quoted(entry.name))
          .Remedy("spell the value as the file does, or rename the file");
    }
    return Status::OK();
  }

  Result<int64_t> WriteFile(const std::string& name, const NamedGroups& groups,
                            const WriterTask& task) {
    const std::string path = prefix_ + name;
    File file{
        .name = name,
        .staged = fmt::format("{}-{}{}", task.attempt, files_.size(), CompressionSuffix(name))};
    ARROW_ASSIGN_OR_RAISE(file.old, At({.location = path}, disk_->Examine(path)));
    const bool exists = file.old.kind != FileFacts::Kind::kMissing;
    if (exists && file.old.kind != FileFacts::Kind::kFile)
      return IoError("the name is taken by something other than a file").At({.location = path});
    if (exists && !settings_.appends && !settings_.overwrites) {
      Error error = AlreadyExists(path);
      error.remedy = how_.format.remedy_if_exists;
      return error;
    }
    ARROW_ASSIGN_OR_RAISE(const FileFormat format, exists&& settings_.appends
                                                       ? how_.extend(path)
                                                       : Result<FileFormat>(how_.format));
    // A local file that replaces another stays private until it has the old file's permissions.
    const bool inherits = exists && !settings_.is_private && RemoteOf(folder_, context_) == nullptr;
    const std::string staged = JoinPath(staging_, file.staged);
    const WriteOptions write{
        .overwrite = true, .is_private = settings_.is_private || inherits, .is_staged = true};
    ARROW_ASSIGN_OR_RAISE(const auto out, OutputFile::Create(staged, write, context_));
    ARROW_ASSIGN_OR_RAISE(const auto encoder,
                          format.make_encoder(out->stream(), task.memory_bytes / 2));
    ARROW_RETURN_NOT_OK(encoder->StartTable(task.state, task.schema));
    ARROW_RETURN_NOT_OK(
        groups.Replay(name, [&](const Batch& batch) { return encoder->Write(batch); }));
    ARROW_ASSIGN_OR_RAISE(const int64_t rows, encoder->FinishTable());
    ARROW_RETURN_NOT_OK(encoder->Finish());
    ARROW_RETURN_NOT_OK(out->Commit());
    if (inherits) std::ignore = disk_->CopyPermissions(path, staged);
    AddWrittenParts(path, *how_.placed, parts_);
    files_.push_back(std::move(file));
    return rows;
  }

  Status CheckUnchanged(FolderLock& lock) {
    ARROW_RETURN_NOT_OK(RecoverCommits(*disk_, folder_, lock, context_));
    for (const File& file : files_) {
      ARROW_ASSIGN_OR_RAISE(const FileFacts now, disk_->Examine(prefix_ + file.name));
      if (now.kind == file.old.kind && now.version == file.old.version) continue;
      return IoError("another program has changed the file since this run started")
          .At({.location = prefix_ + file.name})
          .Remedy("run the command again");
    }
    return Status::OK();
  }

  std::string prefix_;  ///< The folder as the user wrote it, with its slash.
  std::string folder_;
  std::string pattern_;
  FilesPerValue how_;
  Context& context_;
  std::shared_ptr<FileSystem> disk_;
  FileSinkSettings settings_;

  std::string staging_;
  std::vector<File> files_;
  std::vector<WrittenPart> parts_;
  bool is_in_doubt_ = false;
};

}  // namespace

bool NamesFilePerValue(const std::string& location) {
  return NamesColumns(location.substr(StartOfName(location)));
}

Result<std::unique_ptr<Sink>> MakeFilePerValueSink(const std::string& location, FilesPerValue files,
                                                   Context& context) {
  const std::vector<std::string> given = context.options().GivenNames();
  for (const Option* option : FileSinkOptions()) {
    if (!std::ranges::contains(given, option->name) || option == &kAppend || option == &kOutPrivate)
      continue;
    return UsageError("--{} does not go with a column in the destination's name", option->name);
  }
  if (files.format.table_per_source) {
    return UsageError("a column in the destination's name needs all sources as one table")
        .Remedy("name one sheet or table, or give the sheet a {column} too");
  }
  return std::make_unique<FilePerValueSink>(location, std::move(files), context);
}

}  // namespace rowferry::writing
