#pragma once

#include <arrow/io/interfaces.h>

#include <string_view>

#include "core/error.h"

namespace rowferry {

/// An output stream that works on its bytes, instead of storing them.
class FilterStream : public arrow::io::OutputStream {
 public:
  using arrow::io::OutputStream::Write;

  Status Write(const void* data, int64_t size) final {
    position_ += size;
    return Take({static_cast<const char*>(data), static_cast<size_t>(size)});
  }
  Status Close() final { return std::exchange(closed_, true) ? Status::OK() : Finish(); }
  [[nodiscard]] bool closed() const final { return closed_; }
  [[nodiscard]] Result<int64_t> Tell() const final { return position_; }

 private:
  virtual Status Take(std::string_view bytes) = 0;
  /// Not called if the stream is dropped without being closed.
  virtual Status Finish() { return Status::OK(); }

  int64_t position_ = 0;
  bool closed_ = false;
};

}  // namespace rowferry
