#include "checks/state/new_files.h"

#include <algorithm>
#include <filesystem>

#include "core/text.h"
#include "engine/digest.h"
#include "file_tables/partition_columns.h"
#include "storage/base/file_url.h"
#include "storage/local_input.h"
#include "storage/registry.h"
#include "storage/zip/zip_folders.h"

namespace rowferry::checks {
namespace {

/// Returns a path's last name together with any KEY=VALUE folders before it, since those become
/// columns of its rows.
std::string NameWithPartitions(const std::string& path) {
  std::string name(NameOf(path));
  for (std::string above = FolderOf(path); ParsePartitionFolderName(NameOf(above));
       above = FolderOf(above)) {
    name = JoinPath(NameOf(above), name);
  }
  return name;
}

std::string_view ArchiveOf(const CopiedFile& file) {
  if (file.member.empty()) return "";
  return std::string_view(file.path).substr(0, file.path.size() - file.member.size());
}

/// Whether two records describe the same file, whatever its content.
bool IsSamePlace(const CopiedFile& one, const CopiedFile& other) {
  return one.path == other.path || (!one.member.empty() && one.member == other.member);
}

/// Whether a file's name holds a year, as 2024, 202403 and 20240331 do.
bool NamesPeriod(std::string_view name) {
  while (!name.empty()) {
    const size_t digits = std::min(name.find_first_not_of("0123456789"), name.size());
    const bool has_length = digits == 4 || digits == 6 || digits == 8;
    if (has_length && (name.starts_with("19") || name.starts_with("20"))) return true;
    name.remove_prefix(std::max<size_t>(digits, 1));
  }
  return false;
}

}  // namespace

std::string PathFromState(const std::string& location, const std::string& state_folder) {
  if (location.contains("://")) return location;
  std::error_code ignored;
  return std::filesystem::absolute(location, ignored)
      .lexically_normal()
      .lexically_relative(state_folder);
}

NewFiles::NewFiles(std::vector<CopiedFile>& copied, std::string state_folder, ChangedFiles changed,
                   Context& context)
    : copied_(copied),
      state_folder_(std::move(state_folder)),
      changed_(changed),
      context_(context) {
  for (size_t i = 0; i < copied_.size(); ++i) {
    by_name_[NameWithPartitions(copied_[i].path)].push_back({copied_[i], i});
    by_content_.try_emplace(copied_[i].digest, copied_[i].path);
  }
}

Result<CopiedFile> NewFiles::Describe(const InputFile& file) {
  const std::string& path = file.path();
  if (file.is_pipe()) {
    return UsageError("--state cannot tell what is new in a pipe")
        .Remedy("save it as a file first, or pass --state-field");
  }
  CopiedFile record{.path = Printable(PathFromState(path, state_folder_))};
  for (const std::string& above : ZipNamesAbove(path)) {
    ARROW_ASSIGN_OR_RAISE(const bool is_archive, SourceFilesOf(above, context_)->IsArchive(above));
    if (is_archive) record.member = Printable(path.substr(above.size() + 1));
  }
  // A web server may report the same time for two different contents, so its version is not
  // trusted.
  const FileFacts& facts = PinnedFacts(file);
  if (!facts.version.empty() && (!IsWebUrl(path) || !record.member.empty())) {
    record.version = Printable(fmt::format("{}:{}", facts.size, facts.version));
  }
  return record;
}

Status NewFiles::Select(InputFiles& files) {
  std::vector<std::pair<std::string, CopiedFile>> unsure;
  InputFiles to_digest;
  for (const auto& file : files) {
    ARROW_ASSIGN_OR_RAISE(CopiedFile record, Describe(*file));
    if (!present_.insert(record.path).second) continue;
    const auto is_unchanged = [&record](const Known& known) {
      return known.file.path == record.path && known.file.version == record.version;
    };
    const std::vector<Known>& namesakes = by_name_[NameWithPartitions(record.path)];
    const auto known = std::ranges::find_if(namesakes, is_unchanged);
    if (!record.version.empty() && known != namesakes.end()) {
      contents_.emplace(ArchiveOf(record), known->file.digest);
      continue;
    }
    unsure.emplace_back(file->path(), std::move(record));
    to_digest.push_back(file);
  }
  ARROW_ASSIGN_OR_RAISE(const auto digests, ContentDigests(to_digest, context_));
  ARROW_RETURN_NOT_OK(CheckUnchanged(to_digest, context_));
  for (auto& [path, record] : unsure) {
    record.digest = digests.at(path);
    contents_.emplace(ArchiveOf(record), record.digest);
  }
  for (auto& [path, record] : unsure) ARROW_RETURN_NOT_OK(Classify(path, std::move(record)));
  std::erase_if(files, [this](const auto& file) { return !selected_.contains(file->path()); });
  return Status::OK();
}

Status NewFiles::Classify(const std::string& path, CopiedFile file) {
  std::vector<Known>& namesakes = by_name_[NameWithPartitions(file.path)];
  const Known* twin = nullptr;     // A known file with the same content.
  const Known* earlier = nullptr;  // The same file with other content.
  const Known* former = nullptr;   // A copied file of another folder that this one may replace.
  for (const Known& known : namesakes) {
    const CopiedFile& other = known.file;
    if (other.digest != file.digest) {
      // Archives that arrive together may each have a member of one name, as when each branch
      // sends its report.
      if (known.position && IsSamePlace(other, file)) earlier = &known;
      const bool is_beside = contents_.contains({std::string(ArchiveOf(file)), other.digest});
      if (known.position && !is_beside) former = &known;
    } else if (other.path == file.path && known.position) {
      copied_[*known.position].version = file.version;
      return Status::OK();
    } else if (twin == nullptr &&
               (ArchiveOf(other) != ArchiveOf(file) || !present_.contains(other.path))) {
      // Equal files that lie side by side count as two. A file that was moved or sent again counts
      // as one.
      twin = &known;
    }
  }
  // Monthly folders often reuse a name for new rows, but not a name that states its own period.
  if (earlier == nullptr && twin == nullptr && former != nullptr) {
    if (NamesPeriod(NameOf(file.path))) {
      earlier = former;
    } else {
      context_.Tally(
          Severity::kWarning,
          "files copied as new, although each has the name of one that was copied before",
          {.location = fmt::format("{} after {}", path, former->file.path)});
    }
  }
  const bool has_changed =
      earlier != nullptr && (twin == nullptr || !IsSamePlace(twin->file, file));
  if (has_changed && changed_ == ChangedFiles::kFail)
    return ChangedError(path, file, earlier->file);
  const bool is_left_out = has_changed ? changed_ == ChangedFiles::kSkip : twin != nullptr;
  if (!is_left_out) {
    const auto [first, is_new] = by_content_.try_emplace(file.digest, file.path);
    if (!is_new && NameOf(first->second) != NameOf(file.path)) {
      context_.Tally(Severity::kWarning,
                     "files copied as new, although each has the same bytes as another",
                     {.location = fmt::format("{} after {}", path, first->second)});
    }
    selected_[path] = file;
    namesakes.push_back({.file = std::move(file)});
    return Status::OK();
  }
  context_.Tally(has_changed ? Severity::kWarning : Severity::kNote,
                 has_changed ? "files left out although they have changed since they were copied"
                             : "files left out because they repeat one from another place",
                 {.location = path});
  // A duplicate of a file of this run counts as copied only once that file is copied.
  if ((has_changed ? earlier : twin)->position) copied_.push_back(std::move(file));
  return Status::OK();
}

Error NewFiles::ChangedError(const std::string& path, const CopiedFile& file,
                             const CopiedFile& earlier) {
  Error error = earlier.path == file.path
                    ? DataError("the file has changed since it was copied")
                    : DataError("the file may be a changed version of {}", Quoted(earlier.path));
  return std::move(error)
      .At({.location = path})
      .Remedy(
          "pass --changed-files copy to add all of its rows, after deleting any that they replace, "
          "or "
          "--changed-files skip to do without them");
}

}  // namespace rowferry::checks
