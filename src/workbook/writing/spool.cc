#include "workbook/writing/spool.h"

#include <arrow/buffer.h>
#include <arrow/io/memory.h>

#include <algorithm>

namespace rowferry::writing {
namespace {

constexpr int64_t kChunkBytes = int64_t{256} << 10;

}  // namespace

Status Spool::Append(std::string_view bytes) {
  size_ += std::ssize(bytes);
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, kChunkBytes - open_chunk_.size());
    bytes.remove_prefix(piece.size());
    open_chunk_ += piece;
    if (std::ssize(open_chunk_) == kChunkBytes) {
      ARROW_RETURN_NOT_OK(PutAway(open_chunk_));
      open_chunk_.clear();
    }
  }
  return Status::OK();
}

Status Spool::PutAway(std::string_view chunk) {
  if ((std::ssize(chunks_) + 2) * kChunkBytes <= memory_bytes_) {
    ARROW_ASSIGN_OR_RAISE(chunks_.emplace_back(), arrow::AllocateBuffer(kChunkBytes));
    chunk.copy(chunks_.back()->mutable_data_as<char>(), chunk.size());
    return Status::OK();
  }
  if (!file_) {
    ARROW_ASSIGN_OR_RAISE(file_, SpillFile::Create(context_->temp_dir()));
  }
  return file_->Append(chunk);
}

Status Spool::CopyTo(arrow::io::OutputStream& out, int64_t offset, int64_t count) const {
  const int64_t file_start = std::ssize(chunks_) * kChunkBytes;
  const int64_t file_end = size_ - std::ssize(open_chunk_);
  std::string read;
  for (const int64_t end = offset + count; offset < end;) {
    ARROW_RETURN_NOT_OK(context_->CheckCancelled());
    const int64_t within = offset % kChunkBytes;
    const int64_t length = std::min(kChunkBytes - within, end - offset);
    if (offset < file_start) {
      ARROW_RETURN_NOT_OK(out.Write(chunks_[offset / kChunkBytes]->data() + within, length));
    } else if (offset < file_end) {
      read.resize(length);
      ARROW_RETURN_NOT_OK(file_->ReadAt(offset - file_start, read));
      ARROW_RETURN_NOT_OK(out.Write(read));
    } else {
      ARROW_RETURN_NOT_OK(out.Write(open_chunk_.data() + within, length));
    }
    offset += length;
  }
  return Status::OK();
}

Status Spool::ReadAt(int64_t offset, std::span<char> out) const {
  arrow::io::FixedSizeBufferWriter writer(arrow::MutableBuffer::Wrap(out.data(), out.size()));
  return CopyTo(writer, offset, std::ssize(out));
}

Status Spool::MoveTo(arrow::io::OutputStream& out) {
  ARROW_RETURN_NOT_OK(CopyTo(out, 0, size_));
  Clear();
  return Status::OK();
}

}  // namespace rowferry::writing
