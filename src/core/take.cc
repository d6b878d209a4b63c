#include "core/take.h"

#include <arrow/array/array_primitive.h>
#include <arrow/array/concatenate.h>
#include <arrow/buffer.h>
#include <arrow/compute/api_vector.h>

namespace rowferry {

Result<std::shared_ptr<arrow::Array>> TakeRows(const std::shared_ptr<arrow::Array>& column,
                                               std::span<const int64_t> indices) {
  if (indices.empty()) return column->Slice(0, 0);
  const auto count = static_cast<int64_t>(indices.size());
  const arrow::Int64Array positions(count, arrow::Buffer::Wrap(indices.data(), count));
  auto taken = arrow::compute::Take(*column, positions);
  if (!taken.status().IsNotImplemented()) return taken;

  // Arrow has no kernel for views and run-end encoding, but it can join slices of them.
  arrow::ArrayVector runs;
  for (size_t start = 0, end = 1; start < indices.size(); start = end++) {
    while (end < indices.size() && indices[end] == indices[end - 1] + 1) ++end;
    runs.push_back(column->Slice(indices[start], static_cast<int64_t>(end - start)));
  }
  return arrow::Concatenate(runs);
}

}  // namespace rowferry
