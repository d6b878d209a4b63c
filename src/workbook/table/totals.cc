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

std::vector<int32_t> RowsOfTotals(const CellBlock& block, const SharedStrings& strings,
                                  CellRange range) {
  StringLookup lookup(strings);
  std::vector<int32_t> numbers;
  for (size_t row = 0; row < block.rows.size(); ++row) {
    const auto has_number = [row](const CellColumn& column) {
      return !(kBlankKinds | kTextKinds).Has(column.kind[row]);
    };
    if (range.Contains({block.rows[row], range.first.column}) &&
        LabelOf(block, row, lookup, range.first.column) &&
        std::ranges::any_of(block.columns, has_number)) {
      numbers.push_back(block.rows[row]);
    }
  }
  return numbers;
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
