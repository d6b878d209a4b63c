#pragma once

#include <functional>

#include "proof/diff/sorted_rows.h"

namespace rowferry::proof {

struct DifferenceHandler {
  /// Whether the next difference is worth describing, or only counted.
  std::function<bool()> is_wanted;
  std::function<Status(const Difference&)> take;
};

/// Walks both sides to their ends, and adds the counts to `report`.
Status CompareRows(BothSides<SortedRows*> rows, const ColumnMatch& match,
                   const DifferenceHandler& handler, const Context& context, DiffReport& report);

}  // namespace rowferry::proof
