#include "storage/file_system.h"

#include <sys/stat.h>

#include <cerrno>
#include <cstdio>

namespace rowferry {
namespace {

using Kind = FileFacts::Kind;

class Disk final : public FileSystem {
 public:
  Result<FileFacts> Examine(const std::string& path) override {
    struct stat facts{};
    if (stat(path.c_str(), &facts) != 0) {
      if (errno == ENOENT || errno == ENOTDIR) return FileFacts();
      return SystemError(errno, "look at it", path);
    }
    if (S_ISREG(facts.st_mode)) return FileFacts{Kind::kFile, facts.st_size};
    return FileFacts{S_ISDIR(facts.st_mode) ? Kind::kFolder : Kind::kPipe};
  }

  Result<std::vector<FolderEntry>> List(const std::string& folder) override {
    return ReadFolder(folder);
  }

  Status MakeFolder(const std::string& folder) override {
    if (mkdir(folder.c_str(), ACCESSPERMS) == 0) return Status::OK();
    return SystemError(errno, "create the folder", folder);
  }

  Result<bool> Rename(const std::string& from, const std::string& to) override {
    const int code = RenameWithoutReplacing(from, to);
    if (code == 0 || code == EEXIST) return code == 0;
    return SystemError(code, fmt::format("move {} there", NameOf(from)), to);
  }

  Status Remove(const std::string& path) override {
    if (std::remove(path.c_str()) == 0) return Status::OK();
    return SystemError(errno, "delete it", path);
  }
};

}  // namespace

bool FileSystem::Exists(const std::string& path) {
  return Examine(path).ValueOr(FileFacts()).kind != Kind::kMissing;
}

bool FileSystem::IsFolder(const std::string& path) {
  return Examine(path).ValueOr(FileFacts()).kind == Kind::kFolder;
}

Result<std::shared_ptr<arrow::io::InputStream>> RemoteFileSystem::OpenPipe(
    const std::string& path) {
  return IoError("this is not a pipe").At({.location = path});
}

FileSystem& LocalDisk() {
  static Disk disk;
  return disk;
}

}  // namespace rowferry
