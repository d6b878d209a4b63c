#include "storage/local_input.h"

#include <arrow/io/file.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>

#include "core/text.h"
#include "storage/compression.h"
#include "storage/forward_stream.h"
#include "storage/local_disk.h"
#include "storage/mounts.h"
#include "storage/output_file.h"
#include "storage/spill_file.h"
#include "storage/view_file.h"

namespace rowferry {
namespace {

using arrow::io::InputStream;
using arrow::io::RandomAccessFile;

constexpr int64_t kHeadBytes = 4096;
constexpr int64_t kMaxSpoolGiB = 64;

Result<std::string> ReadUpTo(InputStream& in, int64_t size) {
  std::string bytes(size, '\0');
  ARROW_ASSIGN_OR_RAISE(const int64_t count, in.Read(size, bytes.data()));
  bytes.resize(count);
  return bytes;
}

Result<std::shared_ptr<RandomAccessFile>> Adopt(Descriptor file) {
  ARROW_ASSIGN_OR_RAISE(auto adopted, arrow::io::ReadableFile::Open(file.number()));
  file.Release();
  return adopted;
}

class SpoolView final : public ViewFile {
 public:
  explicit SpoolView(std::shared_ptr<const SpillFile> spool)
      : ViewFile(spool->size()), spool_(std::move(spool)) {}

 private:
  Status Fill(int64_t position, std::span<char> out) override {
    return spool_->ReadAt(position, out);
  }

  std::shared_ptr<const SpillFile> spool_;
};

Result<std::shared_ptr<SpillFile>> Spool(InputStream& in, const std::string& path,
                                         const Context& context) {
  ARROW_ASSIGN_OR_RAISE(std::shared_ptr<SpillFile> spool, SpillFile::Create(context.temp_dir()));
  std::string piece(size_t{256} << 10, '\0');
  while (spool->size() <= kMaxSpoolGiB << 30) {
    ARROW_RETURN_NOT_OK(context.CheckCancelled());
    ARROW_ASSIGN_OR_RAISE(const int64_t count, in.Read(std::ssize(piece), piece.data()));
    if (count == 0) return spool;
    ARROW_RETURN_NOT_OK(spool->Append(std::string_view(piece).substr(0, count)));
  }
  return DataError("it holds more than {} GiB, the most that is copied to a temporary file",
                   kMaxSpoolGiB)
      .At({.location = path})
      .Remedy("save it as an uncompressed file, and read that");
}

/// Gives back bytes that were already taken from a stream, and then the rest.
class RewoundStream final : public ForwardStream {
 public:
  RewoundStream(std::string taken, std::shared_ptr<InputStream> rest)
      : taken_(std::move(taken)), rest_(std::move(rest)) {}

 private:
  Result<int64_t> ReadSome(int64_t size, char* out) override {
    if (taken_.empty()) return rest_->Read(size, out);
    const size_t count = taken_.copy(out, size);
    taken_.erase(0, count);
    return static_cast<int64_t>(count);
  }

  std::string taken_;
  std::shared_ptr<InputStream> rest_;
};

/// Notices a cancellation while it waits for the writer.
class PipeStream final : public ForwardStream {
 public:
  PipeStream(Descriptor pipe, std::string path, const Context& context)
      : pipe_(std::move(pipe)), path_(std::move(path)), context_(context) {}

 private:
  Result<int64_t> ReadSome(int64_t size, char* out) override {
    while (true) {
      ARROW_RETURN_NOT_OK(context_.CheckCancelled());
      pollfd wanted{.fd = pipe_.number(), .events = POLLIN};
      if (poll(&wanted, 1, kPatienceMs) <= 0) continue;
      const ssize_t count = read(pipe_.number(), out, size);
      if (count >= 0) return count;
      if (errno != EINTR && errno != EAGAIN) return SystemError(errno, "read", path_);
    }
  }

  Descriptor pipe_;
  std::string path_;
  const Context& context_;
};

class Pipe final : public InputFile {
 public:
  Pipe(std::string path, Context& context)
      : path_(std::move(path)), remote_(RemoteOf(path_, context)), context_(context) {}

  [[nodiscard]] const std::string& path() const override { return path_; }
  [[nodiscard]] std::string extension() const override { return FormatExtension(path_); }
  [[nodiscard]] bool is_pipe() const override { return true; }
  [[nodiscard]] bool was_listed() const override { return false; }
  [[nodiscard]] std::span<const Partition> partitions() const override { return {}; }

  Result<std::string> Head() override {
    const std::scoped_lock lock(mutex_);
    ARROW_RETURN_NOT_OK(Start());
    return head_;
  }

  Result<std::shared_ptr<InputStream>> OpenStream() override {
    const std::scoped_lock lock(mutex_);
    if (!spool_) return TakeStream();
    return std::make_shared<SpoolView>(spool_);
  }

  Result<std::shared_ptr<RandomAccessFile>> OpenRandomAccess() override {
    const std::scoped_lock lock(mutex_);
    if (!spool_) {
      ARROW_ASSIGN_OR_RAISE(const auto stream, TakeStream());
      ARROW_ASSIGN_OR_RAISE(spool_, Spool(*stream, path_, context_));
    }
    return std::make_shared<SpoolView>(spool_);
  }

 private:
  Status Start() {
    if (!started_) started_ = ReadHead();
    return *started_;
  }

  Result<std::shared_ptr<InputStream>> OpenRaw() {
    if (remote_ != nullptr) return remote_->OpenPipe(path_);
    // Without O_NONBLOCK, opening a named pipe waits for its writer and cannot be cancelled.
    Descriptor pipe(path_ == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                 : open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
    if (!pipe.is_open()) return SystemError(errno, "read", path_);
    return std::make_shared<PipeStream>(std::move(pipe), path_, context_);
  }

  Status ReadHead() {
    ARROW_ASSIGN_OR_RAISE(const auto raw, OpenRaw());
    ARROW_ASSIGN_OR_RAISE(const std::string signature, ReadUpTo(*raw, kSignatureBytes));
    ARROW_ASSIGN_OR_RAISE(
        rest_, Decompress(std::make_shared<RewoundStream>(signature, raw), signature, path_));
    return ReadUpTo(*rest_, kHeadBytes).Value(&head_);
  }

  Result<std::shared_ptr<InputStream>> TakeStream() {
    ARROW_RETURN_NOT_OK(Start());
    if (!rest_) {
      return IoError("a pipe cannot be read twice")
          .At({.location = path_})
          .Remedy("save it to a file first");
    }
    return std::make_shared<RewoundStream>(head_, std::move(rest_));
  }

  std::string path_;
  std::shared_ptr<RemoteFileSystem> remote_;
  const Context& context_;
  std::mutex mutex_;
  std::optional<Status> started_;
  std::string head_;
  std::shared_ptr<InputStream> rest_;
  std::shared_ptr<SpillFile> spool_;
};

class RegularFile final : public InputFile {
 public:
  RegularFile(std::string path, bool listed, std::vector<Partition> partitions, Context& context)
      : path_(std::move(path)),
        remote_(RemoteOf(path_, context)),
        listed_(listed),
        partitions_(std::move(partitions)),
        context_(context) {}

  [[nodiscard]] const std::string& path() const override { return path_; }
  [[nodiscard]] std::string extension() const override { return FormatExtension(path_); }
  [[nodiscard]] bool is_pipe() const override { return false; }
  [[nodiscard]] bool was_listed() const override { return listed_; }
  [[nodiscard]] std::span<const Partition> partitions() const override { return partitions_; }

  Result<std::string> Head() override {
    ARROW_ASSIGN_OR_RAISE(const auto stream, OpenStream());
    return At({.location = path_}, ReadUpTo(*stream, kHeadBytes));
  }

  Result<std::shared_ptr<InputStream>> OpenStream() override {
    if (remote_ != nullptr) {
      ARROW_ASSIGN_OR_RAISE(auto file, remote_->OpenFile(path_));
      ARROW_ASSIGN_OR_RAISE(const auto signature, file->ReadAt(0, kSignatureBytes));
      return Decompress(std::move(file), std::string_view(*signature), path_);
    }
    Descriptor descriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
    if (!descriptor.is_open()) return SystemError(errno, "read", path_);
    std::string signature(kSignatureBytes, '\0');
    const ssize_t count = pread(descriptor.number(), signature.data(), signature.size(), 0);
    if (count < 0) return SystemError(errno, "read", path_);
    signature.resize(count);
    ARROW_ASSIGN_OR_RAISE(auto file, Adopt(std::move(descriptor)));
    return Decompress(std::move(file), signature, path_);
  }

  Result<std::shared_ptr<RandomAccessFile>> OpenRandomAccess() override {
    ARROW_ASSIGN_OR_RAISE(const auto stream, OpenStream());
    if (auto uncompressed = std::dynamic_pointer_cast<RandomAccessFile>(stream)) {
      return uncompressed;
    }
    const std::scoped_lock lock(mutex_);
    std::shared_ptr<SpillFile> spool = spool_.lock();
    if (!spool) {
      ARROW_ASSIGN_OR_RAISE(spool, Spool(*stream, path_, context_));
      spool_ = spool;
    }
    return std::make_shared<SpoolView>(std::move(spool));
  }

 private:
  std::string path_;
  std::shared_ptr<RemoteFileSystem> remote_;
  bool listed_;
  std::vector<Partition> partitions_;
  const Context& context_;
  std::mutex mutex_;
  std::weak_ptr<SpillFile> spool_;
};

/// Names the first part of `path` that is missing, and a near name beside it.
Error NotFound(const std::string& path) {
  std::string missing = path;
  while (!FolderOf(missing).empty() && access(FolderOf(missing).c_str(), F_OK) != 0 &&
         FolderOf(missing) != missing) {
    missing = FolderOf(missing);
  }
  std::vector<std::string> names;
  for (FolderEntry& entry : ReadFolder(FolderOf(missing)).ValueOr(std::vector<FolderEntry>())) {
    names.push_back(std::move(entry.name));
  }
  std::ranges::sort(names);
  const std::string near = Nearest(NameOf(missing), names);
  Error error = missing == path ? IoError("there is no such file or folder")
                                : IoError("there is no such folder as {}", Quoted(missing));
  error.place.location = path;
  if (near == NameOf(missing)) {
    error.remedy = "it is a symbolic link to something that is gone";
  } else if (!near.empty()) {
    error.remedy = fmt::format("did you mean {}?", Quoted(JoinPath(FolderOf(missing), near)));
  }
  return error;
}

Result<FileFacts> ExamineInput(const std::string& path, Context& context) {
  if (const auto remote = RemoteOf(path, context)) {
    ARROW_ASSIGN_OR_RAISE(const FileFacts facts, remote->Examine(path));
    if (facts.kind != FileFacts::Kind::kMissing) return facts;
    return IoError("there is no such file or folder").At({.location = path});
  }
  ARROW_RETURN_NOT_OK(CheckLocal(path));
  if (access(path.c_str(), F_OK) == 0) return LocalDisk().Examine(path);
  return errno == ENOENT ? NotFound(path) : SystemError(errno, "read", path);
}

}  // namespace

Result<std::shared_ptr<InputFile>> InputFile::Make(const std::string& path, Context& context) {
  if (path == "-") return std::make_shared<Pipe>(path, context);
  if (auto batches = BatchesNamed(path, context)) return batches;
  const auto connection = RemoteOf(path, context);  // The file takes it over.
  ARROW_ASSIGN_OR_RAISE(const FileFacts facts, ExamineInput(path, context));
  if (facts.kind == FileFacts::Kind::kFolder) {
    return UsageError("this is a folder, not a file").At({.location = path});
  }
  if (facts.kind == FileFacts::Kind::kPipe) return std::make_shared<Pipe>(path, context);
  return std::make_shared<RegularFile>(path, false, std::vector<Partition>(), context);
}

std::shared_ptr<InputFile> MakeListedFile(std::string path,
                                          std::vector<InputFile::Partition> partitions,
                                          Context& context) {
  return std::make_shared<RegularFile>(std::move(path), true, std::move(partitions), context);
}

}  // namespace rowferry
