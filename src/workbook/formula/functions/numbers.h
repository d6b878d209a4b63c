#pragma once

#include "workbook/formula/call.h"

// Functions get the numbers of their arguments through these helpers.

namespace rowferry::formula {

/// The numbers last until the formula is done.
struct Numbers {
  [[nodiscard]] bool ok() const { return !error.is_error(); }
  [[nodiscard]] double count() const { return static_cast<double>(items.size()); }

  std::span<double> items;
  Value error;
};

/// Returns one grid for each area of a reference.
std::vector<Grid> GridsOf(Call& call, size_t argument);
/// Returns the grids of the arguments from `first` up to `end`. A value that is given directly is
/// converted to a number.
std::vector<Grid> GridsOfNumbers(Call& call, size_t first, size_t end);

enum class Counting : uint8_t {
  kNumbers,  ///< In ranges and arrays, text and bools are passed over.
  kAll,      ///< Text and bools count as 0 and 1.
};

/// Collects the numbers of the arguments from `first` up to `end`. A value that is given directly
/// is converted.
Numbers Collect(Call& call, size_t first = 0, size_t end = SIZE_MAX,
                Counting counting = Counting::kNumbers);
/// Returns the sorted numbers of one argument. They must not be changed, and last until the caches
/// are used again.
Numbers Sorted(Call& call, size_t argument);
/// See RangeCaches::TotalsOf for `wants_sum`.
Totals TotalsOf(Call& call, bool wants_sum = true);

/// Holds the numbers at the positions where two arguments both have one.
struct Pairs {
  std::span<double> first;
  std::span<double> second;
  Value error;
};
Pairs CollectPairs(Call& call, size_t first, size_t second);

double Mean(std::span<const double> numbers);
/// The sum of the products of the deviations from the means.
double Covariation(std::span<const double> first, std::span<const double> second);

/// Removes the rounding error that keeps a number from being whole, or a half.
double Snapped(double number);
enum class Rounding : uint8_t { kNearest, kTowardZero, kFromZero };
double RoundToPlaces(double number, int64_t places, Rounding rounding = Rounding::kNearest);

}  // namespace rowferry::formula
