#pragma once

#include <arrow/io/interfaces.h>

#include <functional>
#include <string>
#include <string_view>

#include "core/error.h"

namespace rowferry {

/// Gathers small writes. Unlike Arrow's buffered stream it never sends when it is closed or
/// destroyed, which could make a part of a file look whole.
class GatheringStream final : public arrow::io::OutputStream {
 public:
  using Sender = std::function<Status(std::string_view)>;

  GatheringStream(Sender sender, size_t buffer_bytes)
      : sender_(std::move(sender)), buffer_bytes_(buffer_bytes) {}

  using OutputStream::Write;
  Status Write(const void* data, int64_t size) override;
  Status Flush() override;
  [[nodiscard]] Result<int64_t> Tell() const override { return position_; }
  Status Close() override { return Status::OK(); }
  [[nodiscard]] bool closed() const override { return false; }

  /// From now on it drops everything.
  void Detach() { sender_ = nullptr; }

 private:
  Status Send(std::string_view bytes);

  Sender sender_;
  size_t buffer_bytes_;
  std::string buffer_;
  int64_t position_ = 0;
  Status status_;
};

}  // namespace rowferry
