#pragma once

#include <arrow/type_fwd.h>
#include <parquet/type_fwd.h>

#include <memory>
#include <vector>

#include "core/context.h"

namespace parquet {
class ColumnReader;
}

namespace rowferry {

/// INT96 timestamps have more digits and a wider range than any 64-bit unit, and the library drops
/// what does not fit without a word. This reads them a second time, to say so.
class Int96Check {
 public:
  /// Checks the values below one field of the one row group of `group`, which must outlive it.
  Int96Check(const parquet::arrow::FileReader& group, int field, Place place, Context& context);

  /// Checks up to `count` more values of each leaf.
  Status Advance(int64_t count);

 private:
  std::vector<std::shared_ptr<parquet::ColumnReader>> leaves_;
  bool as_nanoseconds_;
  Place place_;
  Context* context_;
};

}  // namespace rowferry
