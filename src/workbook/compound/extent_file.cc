#include "workbook/compound/extent_file.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

#include <algorithm>

#include "core/error.h"

namespace rowferry {
namespace {

using BufferResult = Result<std::shared_ptr<arrow::Buffer>>;

class ExtentFile final : public arrow::io::RandomAccessFile {
 public:
  ExtentFile(std::shared_ptr<arrow::io::RandomAccessFile> file, std::vector<Extent> extents)
      : file_(std::move(file)), extents_(std::move(extents)) {
    for (const Extent& extent : extents_) ends_.push_back(size_ += extent.size);
  }

  Status Close() override {
    closed_ = true;
    return Status::OK();
  }
  [[nodiscard]] bool closed() const override { return closed_; }
  Result<int64_t> GetSize() override { return size_; }
  [[nodiscard]] Result<int64_t> Tell() const override { return position_; }
  Status Seek(int64_t position) override {
    position_ = position;
    return Status::OK();
  }

  Result<int64_t> Read(int64_t size, void* out) override {
    ARROW_ASSIGN_OR_RAISE(const int64_t read, ReadAt(position_, size, out));
    position_ += read;
    return read;
  }
  BufferResult Read(int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(auto buffer, ReadAt(position_, size));
    position_ += buffer->size();
    return buffer;
  }

  Result<int64_t> ReadAt(int64_t position, int64_t size, void* out) override {
    return ReadAt(position, size, /*allow_short_read=*/true, out);
  }
  BufferResult ReadAt(int64_t position, int64_t size) override {
    return ReadAt(position, size, /*allow_short_read=*/true);
  }

  Result<int64_t> ReadAt(int64_t position, int64_t size, bool allow_short_read,
                         void* out) override {
    ARROW_ASSIGN_OR_RAISE(size, Available(position, size, allow_short_read));
    size_t index = std::ranges::upper_bound(ends_, position) - ends_.begin();
    for (int64_t done = 0; done < size; ++index) {
      const int64_t left = ends_[index] - (position + done);
      const int64_t count = std::min(left, size - done);
      ARROW_RETURN_NOT_OK(file_->ReadAt(extents_[index].offset + extents_[index].size - left, count,
                                        /*allow_short_read=*/false,
                                        static_cast<char*>(out) + done));
      done += count;
    }
    return size;
  }
  BufferResult ReadAt(int64_t position, int64_t size, bool allow_short_read) override {
    ARROW_ASSIGN_OR_RAISE(size, Available(position, size, allow_short_read));
    ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateBuffer(size));
    ARROW_RETURN_NOT_OK(ReadAt(position, size, buffer->mutable_data()));
    return buffer;
  }

 private:
  [[nodiscard]] Result<int64_t> Available(int64_t position, int64_t size, bool may_be_less) const {
    if (position < 0 || size < 0 || (!may_be_less && size > size_ - position)) {
      return DataError("the workbook is damaged: it refers to bytes outside a stream");
    }
    return std::clamp<int64_t>(size_ - position, 0, size);
  }

  std::shared_ptr<arrow::io::RandomAccessFile> file_;
  std::vector<Extent> extents_;
  std::vector<int64_t> ends_;
  int64_t size_ = 0;
  int64_t position_ = 0;
  bool closed_ = false;
};

}  // namespace

std::shared_ptr<arrow::io::RandomAccessFile> JoinExtents(
    std::shared_ptr<arrow::io::RandomAccessFile> file, std::vector<Extent> extents) {
  return std::make_shared<ExtentFile>(std::move(file), std::move(extents));
}

}  // namespace rowferry
