#include <cmath>

#include "workbook/formula/function.h"
#include "workbook/formula/functions/numbers.h"
#include "workbook/formula/functions/running.h"

namespace rowferry::formula {
namespace {

/// Makes a worksheet function that applies a statistic to all its arguments.
template <Value (*kStatistic)(std::span<double>), Counting kCounting = Counting::kNumbers>
Value OfAll(Call& call) {
  const Numbers numbers = Collect(call, 0, SIZE_MAX, kCounting);
  return numbers.ok() ? kStatistic(numbers.items) : numbers.error;
}

double CountOf(std::span<const double> numbers) { return static_cast<double>(numbers.size()); }

Value MeanOf(std::span<double> numbers) {
  return numbers.empty() ? kDivisionError : Number(Mean(numbers));
}
Value Least(std::span<double> numbers) {
  return Number(numbers.empty() ? 0 : std::ranges::min(numbers));
}
Value Most(std::span<double> numbers) {
  return Number(numbers.empty() ? 0 : std::ranges::max(numbers));
}

template <int kLostDegrees, bool kIsRoot>
Value SpreadOf(const Deviations& deviations) {
  if (deviations.error.is_error()) return deviations.error;
  if (deviations.count <= kLostDegrees) return kDivisionError;
  const double variance = deviations.squares / static_cast<double>(deviations.count - kLostDegrees);
  return Number(kIsRoot ? std::sqrt(variance) : variance);
}

template <int kLostDegrees, bool kIsRoot>
Value Spread(std::span<double> numbers) {
  return SpreadOf<kLostDegrees, kIsRoot>(
      {.count = std::ssize(numbers), .squares = Covariation(numbers, numbers)});
}

/// Few numbers are taken in two passes, which gives Excel's last digit.
template <int kLostDegrees, bool kIsRoot>
Value RunningSpread(Call& call) {
  if (!IsLargeRange(call[0])) return OfAll<Spread<kLostDegrees, kIsRoot>>(call);
  return SpreadOf<kLostDegrees, kIsRoot>(RunningDeviations(call, Summarised::Of(call)));
}

Value SquaredDeviations(std::span<double> numbers) {
  return NumberIf(!numbers.empty(), Covariation(numbers, numbers));
}

Value MeanDeviation(std::span<double> numbers) {
  const double mean = Mean(numbers);
  for (double& number : numbers) number = std::abs(number - mean);
  return Number(Mean(numbers));
}

Value GeometricMean(std::span<double> numbers) {
  for (double& number : numbers) number = number > 0 ? std::log(number) : NAN;
  return Number(std::exp(Mean(numbers)));
}

Value HarmonicMean(std::span<double> numbers) {
  for (double& number : numbers) number = number > 0 ? 1 / number : NAN;
  return Number(1 / Mean(numbers));
}

/// Returns the sum of a power of the standard scores.
double Moment(std::span<const double> numbers, int power, double degrees) {
  const double mean = Mean(numbers);
  const double deviation = std::sqrt(Covariation(numbers, numbers) / degrees);
  double sum = 0;
  for (const double number : numbers) sum += std::pow((number - mean) / deviation, power);
  return sum;
}

Value OrDivisionError(bool is_valid, double number) {
  return is_valid && std::isfinite(number) ? Number(number) : kDivisionError;
}

Value Skew(std::span<double> numbers) {
  const double n = CountOf(numbers);
  return OrDivisionError(n > 2, Moment(numbers, 3, n - 1) * n / ((n - 1) * (n - 2)));
}

Value PopulationSkew(std::span<double> numbers) {
  const double n = CountOf(numbers);
  return OrDivisionError(n > 2, Moment(numbers, 3, n) / n);
}

Value Kurtosis(std::span<double> numbers) {
  const double n = CountOf(numbers);
  return OrDivisionError(
      n > 3, ((Moment(numbers, 4, n - 1) * n * (n + 1) / (n - 1)) - (3 * (n - 1) * (n - 1))) /
                 ((n - 2) * (n - 3)));
}

/// `place` counts from 0, and may lie between two numbers.
Value Between(std::span<const double> sorted, double place) {
  place = Snapped(place);
  if (sorted.empty() || place < 0 || place > CountOf(sorted) - 1) return kNumberError;
  const auto below = static_cast<size_t>(place);
  const double part = place - std::floor(place);
  return Number(part == 0 ? sorted[below]
                          : sorted[below] + (part * (sorted[below + 1] - sorted[below])));
}

Value Median(std::span<double> numbers) {
  std::ranges::sort(numbers);
  return Between(numbers, (CountOf(numbers) - 1) / 2);
}

Value MedianOfAll(Call& call) {
  if (call.size() > 1) return OfAll<Median>(call);
  const Numbers sorted = Sorted(call, 0);
  return sorted.ok() ? Between(sorted.items, (sorted.count() - 1) / 2) : sorted.error;
}

/// Returns the modes in the order in which they first occur.
std::vector<double> Modes(std::span<const double> numbers) {
  std::unordered_map<double, int64_t> counts;
  int64_t most = 2;
  for (const double number : numbers) most = std::max(most, ++counts[number]);
  std::vector<double> modes;
  for (const double number : numbers) {
    if (std::exchange(counts[number], 0) == most) modes.push_back(number);
  }
  return modes;
}

Value Mode(std::span<double> numbers) {
  const std::vector<double> modes = Modes(numbers);
  return modes.empty() ? kNotAvailable : Number(modes.front());
}

Value AllModes(Call& call) {
  const Numbers numbers = Collect(call);
  const std::vector<double> modes = Modes(numbers.items);
  if (!numbers.ok() || modes.empty()) return numbers.ok() ? kNotAvailable : numbers.error;
  Array& results = call.host.MakeArray(std::ssize(modes), 1);
  std::ranges::transform(modes, results.items, Number);
  return ArrayValue(results);
}

template <bool kIsInclusive, int kParts>
Value Percentile(Call& call) {
  const Numbers sorted = Sorted(call, 0);
  if (!sorted.ok()) return sorted.error;
  const double share = kParts == 1 ? call.number(1) : std::trunc(call.number(1)) / kParts;
  if (call.number(1) < 0 || share > 1) return kNumberError;
  return Between(sorted.items,
                 kIsInclusive ? share * (sorted.count() - 1) : (share * (sorted.count() + 1)) - 1);
}

template <bool kIsInclusive>
Value PercentRank(Call& call) {
  const Numbers sorted = Sorted(call, 0);
  const double x = call.number(1);
  if (!sorted.ok()) return sorted.error;
  if (sorted.items.empty() || call.integer_or(2, 3) < 1) return kNumberError;
  if (x < sorted.items.front() || x > sorted.items.back()) return kNotAvailable;
  const auto at = std::ranges::lower_bound(sorted.items, x);
  auto place = static_cast<double>(at - sorted.items.begin());
  if (*at != x) place -= (*at - x) / (*at - *(at - 1));
  if (kIsInclusive && sorted.count() == 1) return Number(1);
  const double share =
      kIsInclusive ? place / (sorted.count() - 1) : (place + 1) / (sorted.count() + 1);
  return Number(RoundToPlaces(share, call.integer_or(2, 3), Rounding::kTowardZero));
}

template <bool kLargest>
Value Nth(Call& call) {
  const Numbers sorted = Sorted(call, 0);
  if (!sorted.ok()) return sorted.error;
  const double place = call.number(1);
  if (place < 1 || place > sorted.count()) return kNumberError;
  return Number(sorted.items[static_cast<size_t>(kLargest ? sorted.count() - place : place - 1)]);
}

template <bool kAveragesTies>
Value Rank(Call& call) {
  const Numbers sorted = Sorted(call, 1);
  if (!sorted.ok()) return sorted.error;
  const auto ties = std::ranges::equal_range(sorted.items, call.number(0));
  if (ties.empty()) return kNotAvailable;
  const auto ahead =
      call.flag(2) ? ties.begin() - sorted.items.begin() : sorted.items.end() - ties.end();
  return Number(static_cast<double>(ahead) +
                (kAveragesTies ? static_cast<double>(ties.size() + 1) / 2 : 1));
}

Value TrimmedMean(Call& call) {
  const Numbers sorted = Sorted(call, 0);
  if (!sorted.ok()) return sorted.error;
  if (call.number(1) < 0 || call.number(1) >= 1) return kNumberError;
  const auto cut = static_cast<size_t>(sorted.count() * call.number(1) / 2);
  return Number(Mean(sorted.items.subspan(cut, sorted.items.size() - (2 * cut))));
}

Value Frequency(Call& call) {
  const Numbers data = Collect(call, 0, 1);
  const Numbers bounds = Collect(call, 1, 2);
  if (!data.ok() || !bounds.ok()) return data.ok() ? bounds.error : data.error;
  std::map<double, size_t> places;
  for (size_t i = 0; i < bounds.items.size(); ++i) places.emplace(bounds.items[i], i);
  Array& counts = call.host.MakeArray(std::ssize(bounds.items) + 1, 1);
  std::fill_n(counts.items, counts.rows, Number(0));
  for (const double number : data.items) {
    const auto bound = places.lower_bound(number);
    ++counts.items[bound == places.end() ? bounds.items.size() : bound->second].number;
  }
  return ArrayValue(counts);
}

constexpr int kFilterOfBlanks = 1;
constexpr int kFirstFilterOfOmissions = 2;

Value CountBlanks(Call& call) {
  const Grid grid = call.grid(0);
  const auto is_filled = [](const Value& value, const Area*, int32_t, int32_t) {
    return !value.is_text() || value.size > 0;
  };
  const Totals filled = RunningTotals(call, {{grid}, is_filled, kFilterOfBlanks});
  return Number(static_cast<double>(grid.size() - filled.values));
}

constexpr auto kSummaries = std::to_array<std::string_view>(
    {"AVERAGE", "COUNT", "COUNTA", "MAX", "MIN", "PRODUCT", "STDEV", "STDEVP", "SUM", "VAR", "VARP",
     "MEDIAN", "MODE", "LARGE", "SMALL", "PERCENTILE", "QUARTILE", "PERCENTILE.EXC",
     "QUARTILE.EXC"});
constexpr int64_t kFirstSummaryWithNumber = 14;

struct Omissions {
  [[nodiscard]] int filter_number() const {
    return kFirstFilterOfOmissions + (hidden_rows ? 1 : 0) + (errors ? 2 : 0) + (subtotals ? 4 : 0);
  }

  bool hidden_rows = false;
  bool errors = false;
  bool subtotals = true;
};

/// A workbook does not say which rows a filter hid, so any hidden row in a filter's range counts as
/// filtered.
bool IsFiltered(Call& call, const Sheet& sheet, int32_t row) {
  const Scope& scope = call.host.book().scopes()[sheet.scope];
  const auto filter = scope.names.find("_filterdatabase");
  if (filter != scope.names.end() && filter->second.contains(sheet.place)) return true;
  return std::ranges::any_of(scope.tables, [&](const TableDefinition& table) {
    return table.is_filtered && std::cmp_equal(table.sheet, sheet.place) &&
           table.range.Contains({row, table.range.first.column});
  });
}

bool IsOmitted(Call& call, const Area& area, int32_t row, int32_t position, Omissions omit) {
  Book& book = call.host.book();
  const Sheet& sheet = book.sheets()[area.sheet];
  if (std::ranges::binary_search(sheet.hidden_rows, row) &&
      (omit.hidden_rows || IsFiltered(call, sheet, row)))
    return true;
  const Column& column = sheet.column(position);
  return omit.subtotals && !column.work.empty() &&
         book.formulas()[column.work[column.From(row)].formula].is_subtotal;
}

/// Returns the function that gives a summary from totals, or null if it needs the values.
auto SummaryOfTotals(std::string_view name) -> Value (*)(const Totals&) {
  if (name == "AVERAGE") return [](const Totals& t) { return t.Average(); };
  if (name == "COUNT")
    return [](const Totals& t) { return Number(static_cast<double>(t.numbers)); };
  if (name == "COUNTA")
    return [](const Totals& t) { return Number(static_cast<double>(t.values)); };
  if (name == "MAX") return [](const Totals& t) { return t.Max(); };
  if (name == "MIN") return [](const Totals& t) { return t.Min(); };
  if (name == "SUM") return [](const Totals& t) { return t.Sum(); };
  return nullptr;
}

/// Returns the function that gives a summary from deviations, or null.
auto SummaryOfDeviations(std::string_view name) -> Value (*)(const Deviations&) {
  if (name == "STDEV") return SpreadOf<1, true>;
  if (name == "STDEVP") return SpreadOf<0, true>;
  if (name == "VAR") return SpreadOf<1, false>;
  return name == "VARP" ? SpreadOf<0, false> : nullptr;
}

/// Applies the summary with that `number` to the arguments from `first` on, without the values that
/// `omit` excludes.
Value Summarise(Call& call, int64_t number, size_t first, Omissions omit) {
  const bool takes_number = number >= kFirstSummaryWithNumber;
  if (takes_number && call.size() != first + 2) return kValueError;
  const auto is_kept = [&](const Value& value, const Area* area, int32_t row, int32_t column) {
    return !(omit.errors && value.is_error()) &&
           (area == nullptr || !IsOmitted(call, *area, row, column, omit));
  };
  Summarised values{.is_kept = is_kept, .filter_number = omit.filter_number()};
  int64_t most = 1;
  for (size_t i = first; i < (takes_number ? first + 1 : call.size()); ++i) {
    for (const Grid& grid : GridsOf(call, i)) most += values.grids.emplace_back(grid).MaxValues();
  }
  const std::string_view name = kSummaries[number - 1];
  if (const auto summary = SummaryOfTotals(name)) return summary(RunningTotals(call, values));
  if (const auto summary = SummaryOfDeviations(name); summary && IsLargeRange(call[first])) {
    return summary(RunningDeviations(call, values));
  }
  if (name == "PRODUCT") return RunningProduct(call, values);
  Array& kept = call.host.MakeArray(most, 1);
  Value* next = kept.items;
  for (const Grid& grid : values.grids) {
    const Area corner = grid.area() != nullptr ? *grid.area() : Area();
    grid.ForEach([&](const Value& value, int32_t row, int32_t column) {
      if (is_kept(value, grid.area(), corner.top + row, corner.left + column)) *next++ = value;
      return true;
    });
  }
  std::array arguments{ArrayValue(kept), call.arguments.back()};
  return call.host.Apply(*FindFunction(name), std::span(arguments).first(takes_number ? 2 : 1));
}

Value Subtotal(Call& call) {
  const int64_t number = call.integer(0) - (call.integer(0) > 100 ? 100 : 0);
  if (number < 1 || number > 11) return kValueError;
  return Summarise(call, number, 1, {.hidden_rows = call.integer(0) > 100});
}

Value Aggregate(Call& call) {
  const int64_t options = call.integer(1);
  if (call.integer(0) < 1 || call.integer(0) > std::ssize(kSummaries) || options < 0 || options > 7)
    return kValueError;
  return Summarise(call, call.integer(0), 2, {(options & 1) != 0, (options & 2) != 0, options < 4});
}

constexpr Counting kAll = Counting::kAll;

constexpr Function kStatisticsFunctions[] = {
    {"AGGREGATE", "nna*", Aggregate, kNewerCached},
    {"AVEDEV", "r*", OfAll<MeanDeviation>, kCached},
    {"AVERAGE", "r*", [](Call& c) { return TotalsOf(c).Average(); }},
    {"AVERAGEA", "r*", OfAll<MeanOf, kAll>, kCached},
    {"COUNT", "x*",
     [](Call& c) { return Number(static_cast<double>(TotalsOf(c, false).numbers)); }},
    {"COUNTA", "x*",
     [](Call& c) { return Number(static_cast<double>(TotalsOf(c, false).values)); }},
    {"COUNTBLANK", "R", CountBlanks, kCached},
    {"DEVSQ", "r*", OfAll<SquaredDeviations>, kCached},
    {"FREQUENCY", "aa", Frequency},
    {"GEOMEAN", "r*", OfAll<GeometricMean>, kCached},
    {"HARMEAN", "r*", OfAll<HarmonicMean>, kCached},
    {"KURT", "r*", OfAll<Kurtosis>, kCached},
    {"LARGE", "rn", Nth<true>},
    {"MAX", "r*", [](Call& c) { return TotalsOf(c, false).Max(); }},
    {"MAXA", "r*", OfAll<Most, kAll>, kCached},
    {"MEDIAN", "r*", MedianOfAll, kCached},
    {"MIN", "r*", [](Call& c) { return TotalsOf(c, false).Min(); }},
    {"MINA", "r*", OfAll<Least, kAll>, kCached},
    {"MODE", "a*", OfAll<Mode>, kCached},
    {"MODE.MULT", "a*", AllModes, kNewerCached},
    {"MODE.SNGL", "a*", OfAll<Mode>, kNewerCached},
    {"PERCENTILE", "rn", Percentile<true, 1>},
    {"PERCENTILE.EXC", "rn", Percentile<false, 1>, Function::kNewer},
    {"PERCENTILE.INC", "rn", Percentile<true, 1>, Function::kNewer},
    {"PERCENTRANK", "rn|n", PercentRank<true>},
    {"PERCENTRANK.EXC", "rn|n", PercentRank<false>, Function::kNewer},
    {"PERCENTRANK.INC", "rn|n", PercentRank<true>, Function::kNewer},
    {"QUARTILE", "rn", Percentile<true, 4>},
    {"QUARTILE.EXC", "rn", Percentile<false, 4>, Function::kNewer},
    {"QUARTILE.INC", "rn", Percentile<true, 4>, Function::kNewer},
    {"RANK", "nr|b", Rank<false>},
    {"RANK.AVG", "nr|b", Rank<true>, Function::kNewer},
    {"RANK.EQ", "nr|b", Rank<false>, Function::kNewer},
    {"SKEW", "r*", OfAll<Skew>, kCached},
    {"SKEW.P", "r*", OfAll<PopulationSkew>, kNewerCached},
    {"SMALL", "rn", Nth<false>},
    {"STDEV", "r*", RunningSpread<1, true>, kCached},
    {"STDEV.P", "r*", RunningSpread<0, true>, kNewerCached},
    {"STDEV.S", "r*", RunningSpread<1, true>, kNewerCached},
    {"STDEVA", "r*", OfAll<Spread<1, true>, kAll>, kCached},
    {"STDEVP", "r*", RunningSpread<0, true>, kCached},
    {"STDEVPA", "r*", OfAll<Spread<0, true>, kAll>, kCached},
    {"SUBTOTAL", "nR*", Subtotal, kCached},
    {"TRIMMEAN", "rn", TrimmedMean, kCached},
    {"VAR", "r*", RunningSpread<1, false>, kCached},
    {"VAR.P", "r*", RunningSpread<0, false>, kNewerCached},
    {"VAR.S", "r*", RunningSpread<1, false>, kNewerCached},
    {"VARA", "r*", OfAll<Spread<1, false>, kAll>, kCached},
    {"VARP", "r*", RunningSpread<0, false>, kCached},
    {"VARPA", "r*", OfAll<Spread<0, false>, kAll>, kCached},
};

}  // namespace

FunctionGroup StatisticalFunctions() { return {"Statistics", kStatisticsFunctions}; }

}  // namespace rowferry::formula
