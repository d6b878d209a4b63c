#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>
#include <string>
#include <vector>

#include "storage/local_disk.h"

namespace rowferry {

struct FileFacts {
  enum class Kind : uint8_t { kMissing, kFile, kFolder, kPipe };

  Kind kind = Kind::kMissing;
  int64_t size = 0;  ///< Of a file.
};

/// The names of files and folders, wherever they are. Any thread may use it.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  /// That nothing is there is no failure.
  virtual Result<FileFacts> Examine(const std::string& path) = 0;
  /// In no particular order.
  virtual Result<std::vector<FolderEntry>> List(const std::string& folder) = 0;
  /// The folder above it exists.
  virtual Status MakeFolder(const std::string& folder) = 0;
  /// Moves a file or a folder. False if `to` exists.
  virtual Result<bool> Rename(const std::string& from, const std::string& to) = 0;
  /// Deletes a file or an empty folder.
  virtual Status Remove(const std::string& path) = 0;

  /// Both are false after a failure, too.
  bool Exists(const std::string& path);
  bool IsFolder(const std::string& path);
};

FileSystem& LocalDisk();

/// One that the kernel does not know, so that the content of files passes through it too.
class RemoteFileSystem : public FileSystem {
 public:
  /// ReadAt may be called from many threads.
  virtual Result<std::shared_ptr<arrow::io::RandomAccessFile>> OpenFile(
      const std::string& path) = 0;
  virtual Result<std::shared_ptr<arrow::io::InputStream>> OpenPipe(const std::string& path) = 0;
  /// Starts a new file or opens a pipe. The bytes are stored once Close() has succeeded.
  virtual Result<std::shared_ptr<arrow::io::OutputStream>> Create(const std::string& path) = 0;
};

}  // namespace rowferry
