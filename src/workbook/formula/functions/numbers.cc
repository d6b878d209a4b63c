#include "workbook/formula/functions/numbers.h"

#include <cmath>
#include <numeric>

namespace rowferry::formula {

std::vector<Grid> GridsOf(Call& call, size_t argument) {
  const Value& value = call[argument];
  if (!value.is_reference()) return {call.grid(argument)};
  std::vector<Grid> grids;
  for (const Area& area : value.areas())
    grids.push_back(call.host.GridOf(call.host.MakeReference(area)));
  return grids;
}

std::vector<Grid> GridsOfNumbers(Call& call, size_t first, size_t end) {
  std::vector<Grid> grids;
  for (size_t i = first; i < std::min(end, call.size()); ++i) {
    if (call[i].is_single()) {
      grids.emplace_back(call.host.ToNumber(call[i]));
    } else {
      for (const Grid& grid : GridsOf(call, i)) grids.push_back(grid);
    }
  }
  return grids;
}

Numbers Collect(Call& call, size_t first, size_t end, Counting counting) {
  const std::vector<Grid> grids = GridsOfNumbers(call, first, end);
  int64_t most = 0;
  for (const Grid& grid : grids) most += grid.MaxValues();
  call.host.Step(most / 8);
  Numbers numbers{call.host.Allocate<double>(most)};
  size_t count = 0;
  const Grid::Visitor take = [&](const Value& value, int32_t, int32_t) {
    if (value.is_error()) {
      numbers.error = value;
    } else if (value.is_number() || counting == Counting::kAll) {
      numbers.items[count++] = value.is_text() ? 0 : value.number;
    }
    return numbers.ok();
  };
  for (size_t i = 0; i < grids.size() && numbers.ok(); ++i) grids[i].ForEach(take);
  numbers.items = numbers.items.first(count);
  return numbers;
}

Numbers Sorted(Call& call, size_t argument) {
  const auto sort = [&call](Value values) {
    Call part{call.host, {&values, 1}};
    const Numbers numbers = Collect(part);
    std::ranges::sort(numbers.items);
    return numbers;
  };
  if (!call[argument].is_area()) return sort(call[argument]);
  const Area& area = *call[argument].first_area;
  int32_t rows = 0;
  std::vector<double>* all = call.host.caches().FindSorted(area, rows);
  if (rows == area.rows()) return {*all};
  const Numbers rest = sort(call.Part(argument, rows, 0, area.rows() - rows, area.columns()));
  if (!rest.ok()) return rest;
  all = call.host.caches().KeepSorted(area, rows, rest.items);
  if (all != nullptr) return {*all};
  return rows == 0 ? rest : sort(call[argument]);
}

Totals TotalsOf(Call& call, bool wants_sum) {
  Totals totals;
  const auto add = [&totals](const Value& value, int32_t, int32_t) {
    totals.Add(value);
    return true;
  };
  for (size_t i = 0; i < call.size(); ++i) {
    if (call[i].is_single()) {
      totals.Add(call.host.ToNumber(call[i]));
    } else if (!call[i].is_reference()) {
      call.grid(i).ForEach(add);
    } else {
      for (const Area& area : call[i].areas()) {
        if (!call.host.Require(area)) continue;
        const Sheet& sheet = call.host.book().sheets()[area.sheet];
        const int32_t columns =
            std::min(area.columns(), static_cast<int32_t>(sheet.columns.size()) - area.left);
        if (area.rows() >= RangeCaches::kWorthwhileCells || columns == 1) {
          for (int32_t column = 0; column < columns; ++column)
            totals.Add(call.host.caches().TotalsOf(area.Column(column), wants_sum));
          continue;
        }
        const Grid grid(sheet, area);
        for (int32_t row = 0; row < area.rows(); ++row) {
          for (int32_t column = 0; column < columns; ++column) totals.Add(grid.at(row, column));
        }
      }
    }
  }
  return totals;
}

Pairs CollectPairs(Call& call, size_t first, size_t second) {
  const Grid left = call.grid(first);
  const Grid right = call.grid(second);
  if (left.size() != right.size()) return {.error = kNotAvailable};
  Pairs pairs{call.host.Allocate<double>(left.MaxValues()),
              call.host.Allocate<double>(left.MaxValues())};
  size_t count = 0;
  left.ForEach([&](const Value& value, int32_t row, int32_t column) {
    const Value other = right[(int64_t{row} * left.columns()) + column];
    if (value.is_error() || other.is_error()) pairs.error = value.is_error() ? value : other;
    if (value.is_number() && other.is_number()) {
      pairs.first[count] = value.number;
      pairs.second[count++] = other.number;
    }
    return !pairs.error.is_error();
  });
  return {pairs.first.first(count), pairs.second.first(count), pairs.error};
}

double Mean(std::span<const double> numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0) / static_cast<double>(numbers.size());
}

double Covariation(std::span<const double> first, std::span<const double> second) {
  const double first_mean = Mean(first);
  const double second_mean = Mean(second);
  double sum = 0;
  for (size_t i = 0; i < first.size(); ++i)
    sum += (first[i] - first_mean) * (second[i] - second_mean);
  return sum;
}

double Snapped(double number) {
  const double near = std::rint(number * 2) / 2;
  const bool is_close = near != number && std::abs(near - number) < std::abs(number) * 1e-14;
  return is_close && std::abs(number) < 1e14 && RoundToShown(number) == near ? near : number;
}

double RoundToPlaces(double number, int64_t places, Rounding rounding) {
  const double scale =
      std::pow(10.0, static_cast<double>(std::min<int64_t>(std::abs(places), 308)));
  const double size = Snapped(places < 0 ? std::abs(number) / scale : std::abs(number) * scale);
  if (size >= 1e15) return number;
  double whole = std::round(size);
  if (rounding != Rounding::kNearest)
    whole = rounding == Rounding::kFromZero ? std::ceil(size) : std::floor(size);
  return std::copysign(places < 0 ? whole * scale : whole / scale, number);
}

}  // namespace rowferry::formula
