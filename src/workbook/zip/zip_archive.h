#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "core/error.h"

namespace rowferry {

/// Bytes that are read once, from front to back.
class ByteStream {
 public:
  virtual ~ByteStream() = default;
  /// Fills `out` unless the end comes first, and returns how much it wrote. A failure repeats.
  virtual Result<size_t> Read(std::span<char> out) = 0;
  /// At most this many bytes are still to come.
  [[nodiscard]] virtual int64_t most_bytes_left() const = 0;
};

/// The parts of a package. Names match in any letter case and with either kind of slash. Several
/// threads may read different parts at once. It must outlive its streams.
class ZipArchive {
 public:
  /// A part that inflates to more than `most_part_bytes` will be refused.
  static Result<std::unique_ptr<ZipArchive>> Open(std::shared_ptr<arrow::io::RandomAccessFile> file,
                                                  int64_t most_part_bytes);

  virtual ~ZipArchive() = default;

  [[nodiscard]] virtual bool Has(std::string_view name) const = 0;
  /// The stream checks the part's size and CRC as it reaches the end.
  virtual Result<std::unique_ptr<ByteStream>> OpenPart(std::string_view name) = 0;
};

}  // namespace rowferry
