#pragma once

#include <functional>
#include <span>

#include "workbook/formula/call.h"

// A formula that is copied down a sheet often summarises a range that grows by a row each time.
// These summaries continue from the result above.

namespace rowferry::formula {

/// The values that a summary takes, in order.
struct Summarised {
  /// It gets a value with its row and column in the sheet, and the area that it lies in, if any.
  using Filter =
      std::function<bool(const Value& value, const Area* area, int32_t row, int32_t column)>;

  /// Takes all the arguments of a call.
  static Summarised Of(Call& call);

  std::vector<Grid> grids;
  Filter is_kept;         ///< Without a filter, all values are kept.
  int filter_number = 0;  ///< Tells each filter from the others, and is 0 without one.
};

Totals RunningTotals(Call& call, const Summarised& values);
Value RunningProduct(Call& call, const Summarised& values);

struct Deviations {
  int64_t count = 0;
  double squares = 0;  ///< The sum of the squared deviations from the mean.
  Value error;
};
Deviations RunningDeviations(Call& call, const Summarised& values);

}  // namespace rowferry::formula
