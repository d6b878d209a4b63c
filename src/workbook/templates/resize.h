#pragma once

#include <optional>
#include <string>

#include "workbook/formula/syntax.h"

namespace rowferry::writing {

/// A range of data gets another number of rows, and the cells below it may move with its end.
struct Resize {
  /// What a range is to whatever names it. That decides whether it grows with the data.
  enum class Use : uint8_t {
    kAnchor,  ///< It never does: a merge, a comment, or a formula's single cell.
    kRun,     ///< It does if it ends with the data, as B5:B9 in a formula.
    kExtent,  ///< It does even if it is the only row: a name, a table, the range of a chart.
  };

  [[nodiscard]] int32_t growth() const { return bottom - data.last.row; }
  /// Whether the cell is one of those that move.
  [[nodiscard]] bool Moves(CellAddress cell) const {
    return moves_rest && cell.row > data.last.row && cell.column >= left && cell.column <= right;
  }

  /// Nothing if it lies in rows that go.
  [[nodiscard]] std::optional<CellRange> Apply(CellRange range, Use use) const;

  /// Where a formula is.
  struct Site {
    bool is_on_sheet = false;
    bool names_extents = false;
    std::optional<CellAddress> cell;
  };
  /// Returns whether it changed.
  bool Apply(formula::Formula& tree, const Site& site) const;
  /// Text that is no formula stays as it is.
  bool Apply(std::string& text, const Site& site) const;

  std::string sheet;
  CellRange data;  ///< As it was, without a header.
  int32_t bottom = 1;
  bool moves_rest = false;
  // The columns that move, which include those of the data.
  int32_t left = 0;
  int32_t right = 0;
};

}  // namespace rowferry::writing
