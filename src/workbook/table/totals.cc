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

/// Excel's subtotals are labelled as "Acme Total".
bool IsTotalLabel(std::string_view text) {
  static constexpr std::array<std::string_view, 11> kLabels{
      "total",  "totals",         "subtotal", "sum",    "summe", "zwischensumme",
      "gesamt", "gesamtergebnis", "totale",   "totaal", "合計"};
  if (text.ends_with(':')) text.remove_suffix(1);
  const std::string label = ToLower(Trim(text));
  return std::ranges::contains(kLabels, label) || label.ends_with(" total");
}

/// The row's first value, if that is the label of a total.
std::optional<std::string> LabelOf(const CellBlock& block, size_t row, StringLookup& lookup,
                                   int32_t first_column = 0) {
  const auto first = std::ranges::find_if(block.columns, [=](const CellColumn& column) {
    return column.position >= first_column && !kBlankKinds.Has(column.kind[row]);
  });
  if (first == block.columns.end() || !kTextKinds.Has(first->kind[row])) return std::nullopt;
  std::string label;
  AppendCellText((*first)[row], block, lookup, label);
  return IsTotalLabel(Trim(label)) ? std::optional(label) : std::nullopt;
}

std::optional<std::string> AnyLabelOf(const CellBlock& block, size_t row, StringLookup& lookup) {
  for (const CellColumn& column : block.columns) {
    if (!kTextKinds.Has(column.kind[row])) continue;
    std::string label;
    AppendCellText(column[row], block, lookup, label);
    if (IsTotalLabel(Trim(label))) return label;
  }
  return std::nullopt;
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

std::vector<int32_t> TotalsFinder::Find(const CellBlock& block, const SharedStrings& strings) {
  StringLookup lookup(strings);
  std::vector<int32_t> numbers;
  for (size_t row = 0; row < block.rows.size(); ++row) {
    const auto has_number = [row](const CellColumn& column) {
      return !(kBlankKinds | kTextKinds).Has(column.kind[row]);
    };
    if (!range_.Contains({block.rows[row], range_.first.column}) ||
        std::ranges::none_of(block.columns, has_number)) {
      continue;
    }
    const std::optional<std::string> label = AnyLabelOf(block, row, lookup);
    const bool has_sum = label && HasSum(block, row);
    if (!has_sum && !(label && LabelOf(block, row, lookup, range_.first.column))) {
      for (const CellColumn& column : block.columns) {
        if (kNumberKinds.Has(column.kind[row])) sums_[column.position] += column[row].number();
      }
      continue;
    }
    numbers.push_back(block.rows[row]);
    ++count_;
    std::vector<Found>& named = has_sum ? first_found_ : first_without_sum_;
    if (named.size() < kRowsNamed) named.push_back({block.rows[row], label.value_or("")});
    at_totals_.push_back(sums_);
    if (at_totals_.size() > kMostSubtotals) at_totals_.pop_front();
  }
  return numbers;
}

bool TotalsFinder::HasSum(const CellBlock& block, size_t row) const {
  return std::ranges::any_of(block.columns, [&](const CellColumn& column) {
    const auto sum = sums_.find(column.position);
    if (!kNumberKinds.Has(column.kind[row]) || sum == sums_.end()) return false;
    const double value = column[row].number();
    const auto is_sum_since = [&](const Sums& start) {
      const double before = start.contains(column.position) ? start.at(column.position) : 0;
      // A total may be stored rounded to cents.
      return value != 0 &&
             std::abs(sum->second - before - value) < 0.005 + (1e-9 * std::abs(sum->second));
    };
    return is_sum_since({}) || std::ranges::any_of(at_totals_, is_sum_since);
  });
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
