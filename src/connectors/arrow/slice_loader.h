#pragma once

#include <arrow/type_fwd.h>

#include <atomic>
#include <memory>

#include "connectors/arrow/lazy_body.h"

namespace rowferry {

/// Reads slices of the columns of a batch whose body is lazy. Any thread may use it.
class SliceLoader {
 public:
  /// Once all slices together pass `max_bytes`, Load fails with a CapacityError.
  SliceLoader(const LazyBody& body, int64_t max_bytes) : body_(body), max_bytes_(max_bytes) {}

  /// It only checks that it stays within the stored buffers, so the result must be validated.
  Result<std::shared_ptr<arrow::ArrayData>> Load(const arrow::ArrayData& stored, int64_t first,
                                                 int64_t count);
  [[nodiscard]] int64_t bytes() const { return bytes_; }

 private:
  using BufferResult = Result<std::shared_ptr<arrow::Buffer>>;

  BufferResult Items(const std::shared_ptr<arrow::Buffer>& stored, int64_t first, int64_t count,
                     int64_t width);
  BufferResult Bits(const std::shared_ptr<arrow::Buffer>& stored, int64_t first, int64_t count);
  template <typename Offset>
  Status LoadByOffsets(const arrow::ArrayData& stored, int64_t first, arrow::ArrayData& slice);
  Status LoadViews(const arrow::ArrayData& stored, int64_t first, arrow::ArrayData& slice);
  template <typename Offset>
  Status LoadListViews(const arrow::ArrayData& stored, int64_t first, arrow::ArrayData& slice);
  Status LoadUnion(const arrow::ArrayData& stored, int64_t first, arrow::ArrayData& slice);
  template <typename RunEnd>
  Status LoadRuns(const arrow::ArrayData& stored, int64_t first, arrow::ArrayData& slice);

  const LazyBody& body_;
  int64_t max_bytes_;
  std::atomic<int64_t> bytes_ = 0;
};

}  // namespace rowferry
