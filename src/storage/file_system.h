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

  /// Its folders are only the starts of names, and a move is a copy. In return a new file appears
  /// whole and in place of any old one when its stream is closed, and not otherwise.
  [[nodiscard]] virtual bool is_object_store() const { return false; }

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
  virtual Result<std::shared_ptr<arrow::io::InputStream>> OpenPipe(const std::string& path);
  /// Starts a new file or opens a pipe. The bytes are stored once Close() has succeeded.
  virtual Result<std::shared_ptr<arrow::io::OutputStream>> Create(const std::string& path) = 0;
  /// Moves a file over another in one step. False if it cannot.
  virtual Result<bool> Replace(const std::string& /*from*/, const std::string& /*to*/) {
    return false;
  }

  /// Whether Create makes the folders above a file.
  [[nodiscard]] virtual bool creates_folders() const { return false; }
  /// Fails if it only reads.
  [[nodiscard]] virtual Status CheckWritable() const { return Status::OK(); }
};

}  // namespace rowferry
