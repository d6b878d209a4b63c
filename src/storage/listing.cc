#include "storage/listing.h"

#include <fnmatch.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <set>

#include "core/text.h"
#include "storage/local_disk.h"
#include "storage/local_input.h"
#include "storage/mounts.h"
#include "storage/partition_columns.h"

namespace rowferry {
namespace {

using Kind = FolderEntry::Kind;

bool HasWildcard(std::string_view text) { return text.find_first_of("*?[") != std::string::npos; }

bool Exists(const std::string& path, RemoteFileSystem* remote) {
  if (remote != nullptr) return remote->Exists(path);
  struct stat facts{};
  return lstat(path.c_str(), &facts) == 0;
}

/// A broken link counts as a file, so that reading it fails and its rows are not silently missed.
Kind KindBehindLinks(const std::string& path) {
  struct stat facts{};
  if (stat(path.c_str(), &facts) != 0 || S_ISREG(facts.st_mode)) return Kind::kFile;
  return S_ISDIR(facts.st_mode) ? Kind::kFolder : Kind::kOther;
}

/// Collects the files that the parts of a pattern match. A folder that matches is taken whole.
class Walk {
 public:
  using Parts = std::span<const std::string>;

  /// `remote` may be null.
  Walk(RemoteFileSystem* remote, Context& context) : remote_(remote), context_(context) {}

  Status Enter(const std::string& folder, Parts parts) {
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
    if (remote_ != nullptr) return VisitAll(folder, *remote_, parts);
    struct stat facts{};
    if (stat(folder.empty() ? "." : folder.c_str(), &facts) != 0) {
      return SystemError(errno, "list the folder", folder);
    }
    // A link to a folder above would never end.
    const auto [self, is_new] = ancestors_.emplace(facts.st_dev, facts.st_ino);
    if (!is_new) return Status::OK();
    ARROW_RETURN_NOT_OK(VisitAll(folder, LocalDisk(), parts));
    ancestors_.erase(self);
    return Status::OK();
  }

  [[nodiscard]] const std::set<std::string>& found() const { return found_; }

 private:
  Status VisitAll(const std::string& folder, FileSystem& files, Parts parts) {
    ARROW_ASSIGN_OR_RAISE(const auto entries, files.List(folder));
    for (const FolderEntry& entry : entries) {
      const std::string path = JoinPath(folder, entry.name);
      ARROW_RETURN_NOT_OK(
          Visit(path, entry.kind == Kind::kLink ? KindBehindLinks(path) : entry.kind, parts));
    }
    return Status::OK();
  }

  Status Visit(const std::string& path, Kind kind, Parts parts) {
    const std::string name(NameOf(path));
    const bool bookkeeping = IsBookkeeping(name, kind == Kind::kFolder);
    if (parts.empty()) {
      if (name == "_delta_log") WarnOfDeltaTable(FolderOf(path));
      return bookkeeping ? Status::OK() : Take(path, kind, parts);
    }
    const std::string& part = parts.front();
    if (part == "**") {
      if (parts.size() > 1 && kind == Kind::kFolder && !bookkeeping) {
        ARROW_RETURN_NOT_OK(Enter(path, parts));
      }
      return Visit(path, kind, parts.subspan(1));
    }
    const bool asked_for = part.front() == name.front();
    if (bookkeeping && !asked_for) return Status::OK();
    if (part != name && fnmatch(part.c_str(), name.c_str(), 0) != 0) return Status::OK();
    return Take(path, kind, parts.subspan(1));
  }

  Status Take(const std::string& path, Kind kind, Parts rest) {
    if (kind == Kind::kFolder) return Enter(path, rest);
    if (kind == Kind::kFile && rest.empty()) found_.insert(path);
    return Status::OK();
  }

  void WarnOfDeltaTable(const std::string& folder) {
    context_.Say(Severity::kWarning,
                 fmt::format("{} is a Delta Lake table; its log is not read, so rows that were "
                             "deleted or replaced may appear",
                             Quoted(folder)));
  }

  RemoteFileSystem* remote_;
  Context& context_;
  std::set<std::pair<dev_t, ino_t>> ancestors_;
  std::set<std::string> found_;
};

std::vector<InputFile::Partition> PartitionsOf(std::string_view path_below_root) {
  std::vector<InputFile::Partition> partitions;
  for (const std::string& name : SplitText(FolderOf(path_below_root), '/')) {
    if (auto partition = ParsePartitionFolderName(name)) partitions.push_back(*partition);
  }
  return partitions;
}

}  // namespace

bool IsBookkeeping(std::string_view name, bool is_folder) {
  if (name.starts_with('.')) return true;
  // _SUCCESS is a marker, but _draft.xlsx is somebody's data and _id=7 is a partition.
  if (name.starts_with('_')) return !name.contains(is_folder ? '=' : '.');
  return name.starts_with("~$") || name.ends_with("_$folder$") || name == "Thumbs.db" ||
         name == "desktop.ini";
}

Result<InputFiles> ListInputFiles(const std::string& location, Context& context) {
  if (auto batches = BatchesNamed(location, context)) return InputFiles{std::move(batches)};
  const auto remote = RemoteOf(location, context);
  if (remote == nullptr) ARROW_RETURN_NOT_OK(CheckLocal(location));
  std::string root = location;
  std::vector<std::string> parts;
  while (HasWildcard(root) && !Exists(root, remote.get())) {
    parts.emplace(parts.begin(), NameOf(root));
    root = FolderOf(root);
  }
  ARROW_ASSIGN_OR_RAISE(const FileFacts facts,
                        remote && !root.empty() ? remote->Examine(root) : FileFacts());
  const bool is_folder =
      root.empty() || (remote ? facts.kind == FileFacts::Kind::kFolder : IsFolder(root));
  if (location == "-" || !is_folder || location.empty()) {
    ARROW_ASSIGN_OR_RAISE(auto file, InputFile::Make(root, context));
    if (parts.empty()) return InputFiles{std::move(file)};
    return IoError("{} is not a folder", Quoted(root)).At({.location = location});
  }

  Walk walk(remote.get(), context);
  ARROW_RETURN_NOT_OK(walk.Enter(root, parts));
  InputFiles files;
  for (const std::string& path : walk.found()) {
    files.push_back(MakeListedFile(path, PartitionsOf(path.substr(root.size())), context));
  }
  if (!files.empty()) return files;
  if (!parts.empty()) return IoError("no file matches this pattern").At({.location = location});
  return IoError("the folder holds no files to read").At({.location = location}).NoTable();
}

}  // namespace rowferry
