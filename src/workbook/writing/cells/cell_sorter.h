#pragma once

#include <functional>
#include <string>

#include "storage/record_sorter.h"
#include "workbook/writing/cells/cell_record.h"

namespace rowferry::writing {

/// Sorts any number of records by position, in bounded memory.
class CellSorter {
 public:
  /// The record's texts are valid during the call only.
  using Visitor = std::function<Status(const CellRecord&)>;

  CellSorter(Context& context, int64_t memory_bytes) : sorter_(context, memory_bytes) {}

  Status Add(CellRecord record);
  /// Called once, after the last Add. Records of one position come in the order of the source.
  Status Visit(const Visitor& visitor);

 private:
  RecordSorter sorter_;
  std::string payload_;
};

}  // namespace rowferry::writing
