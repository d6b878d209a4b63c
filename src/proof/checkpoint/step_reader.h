#pragma once

#include <optional>
#include <string>

#include "core/source.h"

namespace rowferry::proof {

/// Cuts a split into steps. It seems to end with each step, until StartStep is called.
class StepReader final : public SplitReader {
 public:
  /// Without `step_rows` the split is one step. With it, the split's keys must ascend.
  StepReader(SplitReader& split, std::optional<int64_t> step_rows)
      : split_(split), step_rows_(step_rows) {}

  void StartStep();
  Result<std::optional<Batch>> Next() override;

  /// Of this step, rejected ones too.
  [[nodiscard]] int64_t rows() const { return rows_; }
  /// All rows up to this key are in the steps so far, and no others. Nothing at the split's end.
  [[nodiscard]] std::optional<std::string> last_key() const;

 private:
  /// The first row of `batch` that belongs to the next step, or its length.
  [[nodiscard]] int64_t FindCut(const Batch& batch) const;

  SplitReader& split_;
  std::optional<int64_t> step_rows_;
  int64_t rows_ = 0;
  std::optional<Batch> rest_;  ///< Starts the next step.
  bool is_cut_ = false;
  std::string last_key_;
  /// A rejected row has no key to compare, so no step may end beside one.
  bool ends_in_rejection_ = false;
};

}  // namespace rowferry::proof
