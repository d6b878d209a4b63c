#include "workbook/table/totals.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <ranges>

#include "core/text.h"
#include "workbook/cell_text.h"

namespace rowferry {
namespace {

// Notes may follow a total.
constexpr size_t kLastRows = 4;
constexpr size_t kRowsNamed = 5;
// A total of a higher level spans this many subtotals at most, unless it spans the table.
constexpr size_t kMostSubtotals = 64;

std::optional<std::string> AnyLabelOf(const CellBlock& block, std::span<const CellColumn> columns,
                                      size_t row, StringLookup& lookup) {
  for (const CellColumn& column : columns) {
    if (!kTextKinds.Has(column.kind[row])) continue;
    std::string label;
    AppendCellText(column[row], block, lookup, label);
    if (IsTotalLabel(Trim(label))) return label;
  }
  return std::nullopt;
}

/// The row's first value, if that is the label of a total.
std::optional<std::string> LabelOf(const CellBlock& block, size_t row, StringLookup& lookup,
                                   int32_t first_column = 0) {
  const auto first = std::ranges::find_if(block.columns, [=](const CellColumn& column) {
    return column.position >= first_column && !kBlankKinds.Has(column.kind[row]);
  });
  if (first == block.columns.end()) return std::nullopt;
  return AnyLabelOf(block, {first, 1}, row, lookup);
}

/// Whether `value` is what a running sum has gained since it was `before`, perhaps in cents.
bool IsSum(double value, double running, double before) {
  const double gain = running - before;
  const double noise = 1e-12 * (std::abs(running) + std::abs(before));
  return value != 0 && (std::abs(gain - value) <= noise ||
                        std::abs((std::round(gain * 100) / 100) - value) <= noise);
}

/// Which columns of a block's first row have a value, and whether it is text.
std::vector<std::pair<int32_t, bool>> OutlineOf(const CellBlock& block) {
  std::vector<std::pair<int32_t, bool>> outline;
  for (const CellColumn& column : block.columns) {
    if (kBlankKinds.Has(column.kind[0])) continue;
    outline.emplace_back(column.position, kTextKinds.Has(column.kind[0]));
  }
  return outline;
}

bool IsSumOfColumn(const CellColumn& last, const std::deque<CellBlock>& table) {
  if (!kNumberKinds.Has(last.kind[0]) || last[0].number() == 0) return false;
  double sum = 0;
  int64_t count = 0;
  for (const CellBlock& block : table) {
    const CellColumn* column = block.Find(last.position);
    for (size_t row = 0; column != nullptr && row < block.rows.size(); ++row) {
      if (!kNumberKinds.Has(column->kind[row])) continue;
      sum += (*column)[row].number();
      ++count;
    }
  }
  return count > 2 && std::abs((sum / last[0].number()) - 2) < 1e-9;
}

}  // namespace

bool IsTotalLabel(std::string_view text) {
  static constexpr std::array<std::string_view, 11> kLabels{
      "total",  "totals",         "subtotal", "sum",    "summe", "zwischensumme",
      "gesamt", "gesamtergebnis", "totale",   "totaal", "合計"};
  if (text.ends_with(':')) text.remove_suffix(1);
  const std::string label = ToLower(Trim(text));
  return std::ranges::contains(kLabels, label) || label.ends_with(" total");
}

std::vector<int32_t> TotalsFinder::Find(const CellBlock& block, const SharedStrings& strings) {
  const std::span<const CellColumn> columns(
      std::ranges::lower_bound(block.columns, range_.first.column, {}, &CellColumn::position),
      std::ranges::upper_bound(block.columns, range_.last.column, {}, &CellColumn::position));
  StringLookup lookup(strings);
  std::vector<int32_t> found;
  for (size_t row = 0; row < block.rows.size(); ++row) {
    const int64_t numbers = std::ranges::count_if(columns, [row](const CellColumn& column) {
      return !(kBlankKinds | kTextKinds).Has(column.kind[row]);
    });
    if (numbers == 0 || !range_.Contains({block.rows[row], range_.first.column})) continue;
    const std::optional<std::string> label = AnyLabelOf(block, columns, row, lookup);
    const bool leads = label && LabelOf(block, row, lookup, range_.first.column);
    if (!label || (!leads && 2 * CountSums(columns, row, 2) <= numbers)) {
      Add(columns, row);
      continue;
    }
    found.push_back(block.rows[row]);
    ++count_;
    std::vector<Found>& named = CountSums(columns, row, 1) > 0 ? first_found_ : first_without_sum_;
    if (named.size() < kRowsNamed) named.push_back({block.rows[row], *label});
    at_totals_.push_back(sums_);
    // Those for the whole table stay.
    if (at_totals_.size() > kMostSubtotals) at_totals_.erase(at_totals_.begin() + 2);
  }
  return found;
}

void TotalsFinder::Add(std::span<const CellColumn> columns, size_t row) {
  sums_.by_column.resize(std::max<size_t>(sums_.by_column.size(), columns.back().position + 1));
  for (const CellColumn& column : columns) {
    if (kNumberKinds.Has(column.kind[row]))
      sums_.by_column[column.position] += column[row].number();
  }
  // The first row with numbers may be a header of years.
  if (++sums_.rows == 1) at_totals_.push_back(sums_);
}

int64_t TotalsFinder::CountSums(std::span<const CellColumn> columns, size_t row,
                                int64_t least_rows) const {
  int64_t most = 0;
  for (const Sums& start : at_totals_) {
    if (sums_.rows - start.rows < least_rows) continue;
    const auto has_sum = [&](const CellColumn& column) {
      return kNumberKinds.Has(column.kind[row]) &&
             IsSum(column[row].number(), sums_.Of(column.position), start.Of(column.position));
    };
    most = std::max<int64_t>(most, std::ranges::count_if(columns, has_sum));
  }
  return most;
}

void TotalsFinder::Remark(Place place, Remarks& remarks) const {
  if (count_ == 0) return;
  std::string rows;
  for (const auto& [row, label] : first_found_)
    rows += fmt::format(", {} in row {}", Quoted(label), row);
  remarks.Add(Severity::kNote, place,
              fmt::format("--skip-totals leaves out {}{}", Counted(count_, "row"),
                          rows.empty() ? "" : ", such as" + rows.substr(1)));
  for (const auto& [row, label] : first_without_sum_) {
    place.row = row;
    remarks.Add(Severity::kWarning, place,
                fmt::format("--skip-totals leaves out the row {}, which has no sum of the rows "
                            "above and may be data; see --where and --skip-footer",
                            Quoted(label)));
  }
}

void LastRows::Add(const CellBlock& block) {
  const size_t rows = block.rows.size();
  for (size_t row = rows - std::min(rows, kLastRows); row < rows; ++row) {
    rows_.push_back(block.Slice(row, 1));
    if (rows_.size() > kLastRows) rows_.pop_front();
  }
}

void LastRows::RemarkOnTotal(const std::deque<CellBlock>* table, const SharedStrings& strings,
                             Place place, Remarks& remarks) const {
  if (rows_.size() < 2) return;
  StringLookup lookup(strings);
  for (const CellBlock& row : rows_ | std::views::drop(1) | std::views::reverse) {
    const std::optional<std::string> label = LabelOf(row, 0, lookup);
    if (!label) continue;
    place.row = row.rows[0];
    remarks.Add(Severity::kWarning, place,
                fmt::format("a row that starts with {} is read as data; see --skip-totals and "
                            "--skip-footer",
                            Quoted(*label)));
    return;
  }
  const CellBlock& last = rows_.back();
  const auto outline = OutlineOf(last);
  const auto above = OutlineOf(rows_[rows_.size() - 2]);
  if (table == nullptr || outline.empty() || above.empty() ||
      outline.front().first <= above.front().first) {
    return;
  }
  if (IsSumOfColumn(*last.Find(outline.back().first), *table)) {
    place.row = last.rows[0];
    remarks.Add(Severity::kWarning, place,
                "the last row has the sum of its column and is read as data; see --skip-footer");
  }
}

void LastRows::RemarkOnFooter(const CellBlock& first_skipped, const SharedStrings& strings,
                              Place place, Remarks& remarks) const {
  if (rows_.empty() || first_skipped.rows.empty()) return;
  StringLookup lookup(strings);
  if (LabelOf(first_skipped, 0, lookup) || OutlineOf(first_skipped) != OutlineOf(rows_.back())) {
    return;
  }
  place.row = first_skipped.rows[0];
  remarks.Add(Severity::kWarning, place,
              "--skip-footer leaves out a row that looks like data; see --skip-totals");
}

}  // namespace rowferry
