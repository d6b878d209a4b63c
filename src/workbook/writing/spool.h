#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/context.h"
#include "storage/spill_file.h"

namespace rowferry::writing {

/// Holds bytes until what precedes them in the file is known: the first in memory, the rest on
/// disk.
class Spool {
 public:
  Spool(Context& context, int64_t memory_bytes) : context_(&context), memory_bytes_(memory_bytes) {}

  Status Append(std::string_view bytes);
  Status CopyTo(arrow::io::OutputStream& out, int64_t offset, int64_t count) const;
  Status ReadAt(int64_t offset, std::span<char> out) const;
  /// Writes all the bytes, and is empty afterwards.
  Status MoveTo(arrow::io::OutputStream& out);
  void Clear() { *this = Spool(*context_, memory_bytes_); }
  [[nodiscard]] int64_t size() const { return size_; }

 private:
  Status PutAway(std::string_view chunk);

  Context* context_;
  int64_t memory_bytes_;
  int64_t size_ = 0;
  // The bytes are in these three, in this order. The first two hold whole chunks only.
  std::vector<std::shared_ptr<arrow::Buffer>> chunks_;
  std::unique_ptr<SpillFile> file_;
  std::string open_chunk_;
};

}  // namespace rowferry::writing
