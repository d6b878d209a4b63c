#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/context.h"
#include "storage/spill_file.h"
#include "workbook/writing/cells/cell_record.h"

namespace rowferry::writing {

/// Sorts any number of records by position. Past `memory_bytes` it spills sorted runs.
class CellSorter {
 public:
  /// The record's texts are valid during the call only.
  using Visitor = std::function<Status(const CellRecord&)>;

  CellSorter(Context& context, int64_t memory_bytes)
      : context_(context), memory_bytes_(memory_bytes) {}

  Status Add(const CellRecord& record);
  /// Called once, after the last Add. Records of one position come in the order of the source.
  Status Visit(const Visitor& visitor);

 private:
  void SortHeld();
  Status SpillHeld();
  Status MergeRuns(const Visitor& visitor);

  Context& context_;
  int64_t memory_bytes_;
  std::vector<CellRecord> held_;
  TextStore held_texts_;
  int64_t held_bytes_ = 0;
  std::unique_ptr<SpillFile> file_;
  std::vector<int64_t> run_ends_;
};

}  // namespace rowferry::writing
