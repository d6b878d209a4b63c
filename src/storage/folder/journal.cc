#include "storage/folder/journal.h"

#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "storage/local_disk.h"

namespace rowferry {

Status Journal::MakeFolder(const std::string& folder) {
  if (folder.empty() || IsFolder(folder)) return Status::OK();
  ARROW_RETURN_NOT_OK(MakeFolder(FolderOf(folder)));
  if (mkdir(folder.c_str(), ACCESSPERMS) == 0) {
    steps_.push_back({.to = folder});
    return Status::OK();
  }
  const int code = errno;
  // Another run may have been quicker.
  return IsFolder(folder) ? Status::OK()
                          : SystemError(code, "create the folder", folder).ToStatus();
}

Result<bool> Journal::Move(const std::string& from, const std::string& to) {
  const int code = RenameWithoutReplacing(from, to);
  if (code == EEXIST) return false;
  if (code != 0) return SystemError(code, fmt::format("move {} there", NameOf(from)), to);
  steps_.push_back({.from = from, .to = to});
  return true;
}

bool Journal::Undo() {
  bool restored = true;
  for (; !steps_.empty(); steps_.pop_back()) {
    const Step& step = steps_.back();
    if (step.from.empty()) {
      rmdir(step.to.c_str());
    } else if (RenameWithoutReplacing(step.to, step.from) != 0) {
      restored = false;
    }
  }
  return restored;
}

void RemoveTree(const std::string& folder) {
  for (const FolderEntry& entry : ReadFolder(folder).ValueOr(std::vector<FolderEntry>())) {
    const std::string path = JoinPath(folder, entry.name);
    if (entry.kind == FolderEntry::Kind::kFolder) {
      RemoveTree(path);
    } else {
      unlink(path.c_str());
    }
  }
  rmdir(folder.c_str());
}

}  // namespace rowferry
