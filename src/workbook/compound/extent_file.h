#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>
#include <vector>

namespace rowferry {

struct Extent {
  int64_t offset = 0;
  int64_t size = 0;
};

/// Parts of `file`, one after another, as a file of their own.
std::shared_ptr<arrow::io::RandomAccessFile> JoinExtents(
    std::shared_ptr<arrow::io::RandomAccessFile> file, std::vector<Extent> extents);

}  // namespace rowferry
