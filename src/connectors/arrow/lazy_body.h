#pragma once

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <arrow/util/type_fwd.h>

#include <memory>
#include <span>

#include "io/view_file.h"
#include "runtime/context.h"

// Arrow's reader loads a record batch whole, however large. So it is given blank memory in place of
// a large body, which costs nothing. The addresses of the batch's buffers then tell where their
// bytes are, and slices are read as they are needed.

namespace rowferry {

class LazyBody final : public arrow::Buffer {
 public:
  /// `fetch` counts positions from the start of the body.
  static Result<std::shared_ptr<LazyBody>> Make(int64_t size, RangeFetcher fetch);
  ~LazyBody() override;

  [[nodiscard]] bool Contains(const arrow::Buffer& part) const;
  /// Reads the bytes that `part` stands for, from `offset` on. Any thread may call it.
  Status Fetch(const arrow::Buffer& part, int64_t offset, std::span<char> out) const;
  /// Puts the first `size` real bytes in place.
  Status Fill(int64_t size);
  [[nodiscard]] std::span<char> room() const { return {memory_, static_cast<size_t>(size())}; }

  /// Arrow is not told of a compression, and so gives the buffers as they are stored.
  arrow::Compression::type compression = arrow::Compression::UNCOMPRESSED;

 private:
  LazyBody(char* memory, int64_t size, RangeFetcher fetch);

  char* memory_;
  RangeFetcher fetch_;
};

/// Says which bodies are lazy, and receives each.
struct LazyBodies {
  int64_t least_bytes = 0;
  int64_t least_expanded_bytes = 0;  ///< A compressed body is lazy if it expands to this size.
  std::shared_ptr<LazyBody> latest;
};

/// Wraps what Arrow's readers read from. `bodies` must outlive the result.
std::shared_ptr<arrow::io::RandomAccessFile> WithLazyBodies(
    std::shared_ptr<arrow::io::RandomAccessFile> file, int64_t size, LazyBodies& bodies);
/// A lazy body of a stream waits in a temporary file.
std::shared_ptr<arrow::io::InputStream> WithLazyBodies(
    std::shared_ptr<arrow::io::InputStream> stream, LazyBodies& bodies, const Context& context);

}  // namespace rowferry
