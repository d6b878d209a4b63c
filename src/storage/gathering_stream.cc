#include "storage/gathering_stream.h"

namespace rowferry {

Status GatheringStream::Write(const void* data, int64_t size) {
  const std::string_view bytes(static_cast<const char*>(data), size);
  position_ += size;
  if (buffer_.size() + bytes.size() > buffer_bytes_) ARROW_RETURN_NOT_OK(Flush());
  if (bytes.size() >= buffer_bytes_ / 2 && buffer_.empty()) return Send(bytes);
  buffer_ += bytes;
  return Status::OK();
}

Status GatheringStream::Flush() {
  const Status sent = Send(buffer_);
  buffer_.clear();
  return sent;
}

// A failure lasts, so that a writer that overlooks one cannot commit a file with a hole.
Status GatheringStream::Send(std::string_view bytes) {
  if (status_.ok() && sender_ && !bytes.empty()) status_ = sender_(bytes);
  return status_;
}

}  // namespace rowferry
