#include "proof/checkpoint/step_reader.h"

#include <arrow/array/array_binary.h>

#include <algorithm>

namespace rowferry::proof {
namespace {

std::string_view KeyOf(const Batch& batch, int64_t row) {
  return static_cast<const arrow::BinaryArray&>(*batch.origin.keys).GetView(row);
}

bool HasRejectionBefore(const Batch& batch, int64_t row) {
  return std::ranges::binary_search(batch.rejected, row, {}, &RejectedRow::position);
}

}  // namespace

void StepReader::StartStep() {
  rows_ = 0;
  is_cut_ = false;
}

Result<std::optional<Batch>> StepReader::Next() {
  if (is_cut_) return std::nullopt;
  std::optional<Batch> batch = std::exchange(rest_, std::nullopt);
  if (!batch) {
    ARROW_ASSIGN_OR_RAISE(batch, split_.Next());
    if (!batch) return batch;
  }
  if (step_rows_ && batch->origin.keys) {
    if (const int64_t cut = FindCut(*batch); cut < batch->num_rows()) {
      rest_ = batch->Slice(cut, batch->num_rows());
      batch = batch->Slice(0, cut);
      is_cut_ = true;
    }
    if (const int64_t rows = batch->num_rows(); rows > 0) {
      last_key_ = KeyOf(*batch, rows - 1);
      ends_in_rejection_ = false;
    }
    ends_in_rejection_ = ends_in_rejection_ || HasRejectionBefore(*batch, batch->num_rows());
  }
  rows_ += batch->num_rows() + std::ssize(batch->rejected);
  return batch;
}

std::optional<std::string> StepReader::last_key() const {
  return is_cut_ ? std::optional(last_key_) : std::nullopt;
}

int64_t StepReader::FindCut(const Batch& batch) const {
  for (int64_t row = std::max<int64_t>(*step_rows_ - rows_, 0); row < batch.num_rows(); ++row) {
    if (HasRejectionBefore(batch, row) || (row == 0 && ends_in_rejection_)) continue;
    // Read as cells, one key has many rows.
    if (KeyOf(batch, row) != (row == 0 ? last_key_ : KeyOf(batch, row - 1))) return row;
  }
  return batch.num_rows();
}

}  // namespace rowferry::proof
