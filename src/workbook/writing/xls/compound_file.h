#pragma once

#include <arrow/io/type_fwd.h>

#include <array>
#include <functional>
#include <string_view>

#include "core/error.h"

namespace rowferry::writing {

struct CompoundStream {
  std::u16string_view name;
  int64_t size = 0;
  /// Writes exactly `size` bytes.
  std::function<Status()> write;
};

/// Writes the container of an xls file, [MS-CFB] version 3, front to back. The names of the streams
/// grow in length, and together the streams are under 2 GiB. A short one is padded with zeros.
Status WriteCompoundFile(const std::array<CompoundStream, 3>& streams,
                         arrow::io::OutputStream& out);

}  // namespace rowferry::writing
