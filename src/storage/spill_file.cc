#include "storage/spill_file.h"

#include <unistd.h>

#include <cerrno>

#include "storage/local_disk.h"

namespace rowferry {

Result<std::unique_ptr<SpillFile>> SpillFile::Create(const std::string& folder) {
  ARROW_ASSIGN_OR_RAISE(Descriptor file, CreateScratchFile(folder));
  return std::unique_ptr<SpillFile>(new SpillFile(file.Release(), folder));
}

SpillFile::~SpillFile() { close(descriptor_); }

Status SpillFile::Append(std::string_view bytes) {
  ARROW_RETURN_NOT_OK(AppendToScratchFile(descriptor_, bytes, folder_));
  size_ += std::ssize(bytes);
  return Status::OK();
}

Status SpillFile::ReadAt(int64_t offset, std::span<char> out) const {
  while (!out.empty()) {
    const ssize_t count = pread(descriptor_, out.data(), out.size(), offset);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return SystemError(count < 0 ? errno : EIO, "read a temporary file", folder_);
    out = out.subspan(count);
    offset += count;
  }
  return Status::OK();
}

}  // namespace rowferry
