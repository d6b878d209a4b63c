#pragma once

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

#include <memory>

#include "core/error.h"

namespace rowferry {

/// Makes an Arrow input stream of one function. A read comes up short only at the end.
class ForwardStream : public arrow::io::InputStream {
 public:
  Result<int64_t> Read(int64_t size, void* out) final;
  Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) final;
  [[nodiscard]] Result<int64_t> Tell() const final { return position_; }
  Status Close() final { return Status::OK(); }
  [[nodiscard]] bool closed() const final { return false; }

  /// Whether a read has asked for more than there was.
  [[nodiscard]] bool passed_end() const { return passed_end_; }

 private:
  /// Reads at least one byte, or none at the end.
  virtual Result<int64_t> ReadSome(int64_t size, char* out) = 0;

  int64_t position_ = 0;
  bool passed_end_ = false;
};

}  // namespace rowferry
