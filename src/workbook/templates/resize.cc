#include "workbook/templates/resize.h"

#include <algorithm>

#include "workbook/formula/letters.h"

namespace rowferry::writing {
namespace {

using formula::Cells;
using formula::Node;

Resize::Use UseOf(const Cells& cells, bool names_extents) {
  const auto& [first, last] = cells.corners;
  const bool is_area = cells.shape != Cells::Shape::kCell;
  if (names_extents || (is_area && cells.row_is_fixed[0] && cells.row_is_fixed[1])) {
    return Resize::Use::kExtent;
  }
  const bool is_run = is_area && (first.row != last.row || first.column == last.column ||
                                  cells.row_is_fixed[0] != cells.row_is_fixed[1]);
  return is_run ? Resize::Use::kRun : Resize::Use::kAnchor;
}

}  // namespace

std::optional<CellRange> Resize::Apply(CellRange range, Use use) const {
  auto& [first, last] = range;
  const int32_t end = data.last.row;
  const bool is_in_band = first.column >= left && last.column <= right;
  const bool is_in_data = first.column >= data.first.column && last.column <= data.last.column;
  const bool touches_data = first.column <= data.last.column && last.column >= data.first.column;
  const auto moved = [&](int32_t row) {
    return row >= kSheetRows ? row : std::min(row + growth(), kSheetRows);
  };
  if (use != Use::kAnchor && touches_data && first.row <= data.first.row && last.row >= end) {
    const int32_t fitted =
        moves_rest || last.row == end ? moved(last.row) : std::max(last.row, bottom);
    // A wider range must still hold what lies beside the data.
    last.row = is_in_band ? fitted : std::max(last.row, fitted);
  } else if (last.row > end) {
    if (!moves_rest || !is_in_band) return range;
    first.row = first.row > end ? moved(first.row) : std::min(first.row, bottom);
    last.row = moved(last.row);
  } else if (is_in_data && use != Use::kAnchor && last.row == end &&
             (first.row < last.row || use == Use::kRun)) {
    first.row = std::min(first.row, bottom);
    last.row = bottom;
  } else if (is_in_data && first.row > bottom) {
    return std::nullopt;
  } else if (is_in_data) {
    last.row = std::min(last.row, bottom);
  }
  return range;
}

bool Resize::Apply(formula::Formula& tree, const Site& site) const {
  const bool is_in_data = site.is_on_sheet && site.cell && data.Contains(*site.cell);
  bool is_changed = false;
  for (Node& node : tree.nodes) {
    if (node.kind != formula::NodeKind::kCells || node.cells.shape == Cells::Shape::kColumns)
      continue;
    const formula::Prefix* prefix =
        node.prefix == Node::kNone ? nullptr : &tree.prefixes[node.prefix];
    const bool is_of_sheet = prefix == nullptr
                                 ? site.is_on_sheet
                                 : prefix->book.empty() && prefix->last_sheet.empty() &&
                                       formula::SameLetters(prefix->first_sheet, sheet);
    if (!is_of_sheet) continue;
    auto& corners = node.cells.corners;
    const size_t upper = corners[0].row <= corners[1].row ? 0 : 1;
    const auto [from, to] = std::minmax(corners[0].column, corners[1].column);
    const std::optional<CellRange> range =
        Apply({{corners[upper].row, from}, {corners[1 - upper].row, to}},
              UseOf(node.cells, site.names_extents));
    // A formula of the data refers to its own row and the next ones wherever it is copied.
    const auto is_nearby = [&](size_t i) {
      return is_in_data && !node.cells.row_is_fixed[i] &&
             std::abs(corners[i].row - site.cell->row) <= 1;
    };
    if (!range) {
      // Where nothing moves up, the cell is just empty now.
      if (!moves_rest || is_nearby(0)) continue;
      node.kind = formula::NodeKind::kError;
      node.error = formula::ErrorCode::kReference;
      is_changed = true;
      continue;
    }
    for (size_t i = 0; i < corners.size(); ++i) {
      const int32_t row = i == upper ? range->first.row : range->last.row;
      if (row == corners[i].row || is_nearby(i)) continue;
      corners[i].row = row;
      is_changed = true;
    }
    if (node.cells.shape == Cells::Shape::kCell && corners[0] != corners[1]) {
      node.cells.shape = Cells::Shape::kArea;
    }
  }
  return is_changed;
}

bool Resize::Apply(std::string& text, const Site& site) const {
  formula::Formula tree;
  if (!tree.Parse(text).ok() || !Apply(tree, site)) return false;
  text = tree.Print();
  return true;
}

}  // namespace rowferry::writing
