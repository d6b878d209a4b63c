#include "workbook/formula/functions/running.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "workbook/formula/functions/numbers.h"

namespace rowferry::formula {
namespace {

enum class FoldKind : uint8_t { kTotals = 1, kProduct, kDistances, kSquaredDistances, kEnd };

/// Calls `visit` for the kept values of `part`, which lies in `whole`, until it returns false.
template <typename Visit>
void ForEachKept(const Summarised& values, const Grid& whole, const Grid& part, Visit visit) {
  const Area corner = part.area() != nullptr ? *part.area() : Area();
  part.ForEach([&](const Value& value, int32_t row, int32_t column) {
    const bool is_kept = !values.is_kept || values.is_kept(value, whole.area(), corner.top + row,
                                                           corner.left + column);
    return !is_kept || visit(value);
  });
}

template <typename Add>
Totals FoldValues(Call& call, const Summarised& values, FoldKind fold, Add add) {
  Totals totals;
  for (const Grid& grid : values.grids) {
    const auto add_part = [&](const Grid& part, Totals& so_far) {
      ForEachKept(values, grid, part, [&](const Value& value) {
        add(value, so_far);
        return true;
      });
    };
    // Only the first grid starts from nothing, as the cached results do.
    if (&grid != values.grids.data() || grid.area() == nullptr) {
      add_part(grid, totals);
      continue;
    }
    const Sheet& sheet = call.host.book().sheets()[grid.area()->sheet];
    const int way =
        (values.filter_number * std::to_underlying(FoldKind::kEnd)) + std::to_underlying(fold);
    totals = call.host.caches().Accumulate(
        *grid.area(), way,
        [&](const Area& rows, Totals& so_far) { add_part(Grid(sheet, rows), so_far); });
  }
  return totals;
}

/// Like FoldValues, but `add` gets only the numbers, and may use `sum` and `last` as it likes.
template <typename Add>
Totals FoldNumbers(Call& call, const Summarised& values, FoldKind fold, Add add) {
  return FoldValues(call, values, fold, [&](const Value& value, Totals& totals) {
    if (value.is_error() && !totals.error.is_error()) totals.error = value;
    if (!value.is_number()) return;
    add(value.number, totals);
    ++totals.numbers;
  });
}

/// Adds to `sum`, and collects in `last` what rounding drops from it.
void AddCompensated(double number, Totals& totals) {
  const double sum = totals.sum + number;
  const double added = sum - totals.sum;
  totals.last += (totals.sum - (sum - added)) + (number - added);
  totals.sum = sum;
}

}  // namespace

Summarised Summarised::Of(Call& call) { return {.grids = GridsOfNumbers(call, 0, call.size())}; }

Totals RunningTotals(Call& call, const Summarised& values) {
  return FoldValues(call, values, FoldKind::kTotals,
                    [](const Value& value, Totals& totals) { totals.Add(value); });
}

Value RunningProduct(Call& call, const Summarised& values) {
  const Totals product = FoldNumbers(
      call, values, FoldKind::kProduct,
      [](double number, Totals& t) { t.sum = t.numbers == 0 ? number : t.sum * number; });
  return product.error.is_error() ? product.error : Number(product.sum);
}

/// Sums the distances from the first number and their squares, with twice a double's digits. That
/// is as precise as taking the mean first, which would need a second pass.
Deviations RunningDeviations(Call& call, const Summarised& values) {
  std::optional<double> origin;
  for (size_t i = 0; i < values.grids.size() && !origin; ++i) {
    ForEachKept(values, values.grids[i], values.grids[i], [&](const Value& value) {
      if (value.is_number()) origin = value.number;
      return !origin;
    });
  }
  const double first = origin.value_or(0);
  const Totals plain =
      FoldNumbers(call, values, FoldKind::kDistances,
                  [first](double number, Totals& t) { AddCompensated(number - first, t); });
  const Totals squared =
      FoldNumbers(call, values, FoldKind::kSquaredDistances, [first](double number, Totals& t) {
        const double distance = number - first;
        AddCompensated(distance * distance, t);
        t.last += std::fma(distance, distance, -(distance * distance));
      });
  if (plain.numbers == 0) return {.error = plain.error};
  const auto count = static_cast<double>(plain.numbers);
  const double scaled = count * squared.sum;
  const double square = plain.sum * plain.sum;
  const double dropped = (std::fma(count, squared.sum, -scaled) + (count * squared.last)) -
                         (std::fma(plain.sum, plain.sum, -square) + (2 * plain.sum * plain.last));
  return {.count = plain.numbers,
          .squares = std::max(((scaled - square) + dropped) / count, 0.0),
          .error = plain.error};
}

}  // namespace rowferry::formula
