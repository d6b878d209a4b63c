#include "storage/remote_output.h"

#include <arrow/io/interfaces.h>

#include "core/text.h"
#include "storage/compression.h"
#include "storage/gathering_stream.h"

namespace rowferry {
namespace {

using arrow::io::OutputStream;
using Kind = FileFacts::Kind;

// Each write may cost a request.
constexpr size_t kBufferBytes = size_t{256} << 10;

class RemoteOutputFile final : public OutputFile {
 public:
  RemoteOutputFile(std::shared_ptr<RemoteFileSystem> files, std::string path, bool overwrite)
      : files_(std::move(files)), path_(std::move(path)), overwrite_(overwrite) {}

  ~RemoteOutputFile() override {
    // A compressor ends its stream when it is destroyed, which would make a part look whole.
    if (raw_) raw_->Detach();
    target_.reset();
    if (!hidden_path_.empty()) std::ignore = files_->Remove(hidden_path_);
  }
  RemoteOutputFile(const RemoteOutputFile&) = delete;
  RemoteOutputFile& operator=(const RemoteOutputFile&) = delete;

  Status Open() {
    if (!files_->is_object_store()) {
      ARROW_ASSIGN_OR_RAISE(const FileFacts facts, files_->Examine(path_));
      if (facts.kind != Kind::kPipe) hidden_path_ = HiddenPath();
    }
    ARROW_ASSIGN_OR_RAISE(target_, files_->Create(hidden_path_.empty() ? path_ : hidden_path_));
    raw_ = std::make_shared<GatheringStream>(
        [this](std::string_view bytes) { return At({.location = path_}, target_->Write(bytes)); },
        kBufferBytes);
    return Compress(raw_, path_).Value(&stream_);
  }

  std::shared_ptr<OutputStream> stream() override { return stream_; }

  Status Commit() override {
    ARROW_RETURN_NOT_OK(stream_->Close());
    // Again, because the run may have been long.
    if (files_->is_object_store() && !overwrite_) {
      ARROW_RETURN_NOT_OK(rowferry::CheckWritable(*files_, path_, overwrite_));
    }
    ARROW_RETURN_NOT_OK(raw_->Flush());
    raw_->Detach();
    ARROW_RETURN_NOT_OK(At({.location = path_}, std::exchange(target_, nullptr)->Close()));
    if (hidden_path_.empty()) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(const bool was_free, files_->Rename(hidden_path_, path_));
    if (!was_free) ARROW_RETURN_NOT_OK(overwrite_ ? Replace() : AlreadyExists(path_).ToStatus());
    hidden_path_.clear();
    return Status::OK();
  }

 private:
  [[nodiscard]] std::string HiddenPath() const {
    return JoinPath(FolderOf(path_), TemporaryName());
  }

  /// Where that takes two steps, the old file is kept until the end.
  Status Replace() {
    ARROW_ASSIGN_OR_RAISE(const bool is_replaced, files_->Replace(hidden_path_, path_));
    if (is_replaced) return Status::OK();
    const std::string old = HiddenPath();
    ARROW_RETURN_NOT_OK(files_->Rename(path_, old));
    const Result<bool> moved = files_->Rename(hidden_path_, path_);
    if (moved.ValueOr(false)) {
      std::ignore = files_->Remove(old);
      return Status::OK();
    }
    Error error = moved.ok() ? AlreadyExists(path_) : Error::From(moved.status());
    if (!files_->Rename(old, path_).ValueOr(false)) {
      error.remedy = fmt::format("what the file held is now in {}", Quoted(old));
    }
    return error;
  }

  std::shared_ptr<RemoteFileSystem> files_;
  std::string path_;
  bool overwrite_;
  std::string hidden_path_;  ///< Empty for a pipe, and in an object store.
  std::shared_ptr<OutputStream> target_;
  std::shared_ptr<GatheringStream> raw_;
  std::shared_ptr<OutputStream> stream_;
};

}  // namespace

Status CheckWritable(RemoteFileSystem& files, const std::string& path, bool overwrite) {
  ARROW_RETURN_NOT_OK(At({.location = path}, files.CheckWritable()));
  ARROW_ASSIGN_OR_RAISE(const FileFacts facts, files.Examine(path));
  if (facts.kind == Kind::kFolder) {
    return UsageError("this is a folder, not a file").At({.location = path});
  }
  if (facts.kind == Kind::kFile && !overwrite) return AlreadyExists(path);
  if (facts.kind != Kind::kMissing || files.creates_folders()) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const FileFacts above, files.Examine(FolderOf(path)));
  if (above.kind == Kind::kFolder) return Status::OK();
  return IoError("the folder {} does not exist", Quoted(FolderOf(path)))
      .At({.location = path})
      .Remedy("create the folder first");
}

Result<std::unique_ptr<OutputFile>> CreateRemoteFile(std::shared_ptr<RemoteFileSystem> files,
                                                     const std::string& path, bool overwrite) {
  ARROW_RETURN_NOT_OK(CheckWritable(*files, path, overwrite));
  auto file = std::make_unique<RemoteOutputFile>(std::move(files), path, overwrite);
  ARROW_RETURN_NOT_OK(file->Open());
  return file;
}

Error AlreadyExists(const std::string& path) {
  return IoError("the file already exists")
      .At({.location = path})
      .Remedy("pass --overwrite to replace it, or choose another name");
}

}  // namespace rowferry
