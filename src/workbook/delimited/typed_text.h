#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/values/notation.h"
#include "text/delimited/survey.h"
#include "workbook/cell_block.h"

// For formats whose cells are only text, and get their types from their whole column.

namespace rowferry {

struct ColumnReading {
  CellKind kind = CellKind::kText;
  Notation notation;
};

/// What the options say of a column.
struct ColumnRequest {
  bool is_text = false;     ///< By --type. It keeps its spelling: 1.50 must not become 1.5.
  bool is_settled = false;  ///< It is declared or skipped, so its found type needs no word.
};

Result<std::vector<ColumnRequest>> RequestsOf(std::span<const std::string> names,
                                              const Options& options);

/// Completes `columns`, of which there is at least one, and which have the options' notations.
void DecideColumns(csv::Survey& survey, std::span<const std::string> names,
                   std::span<const ColumnRequest> requests, std::span<ColumnReading> columns,
                   Context& context);

/// For a column that is not text, and a value without outer spaces.
std::optional<Cell> TypedCell(std::string_view text, const ColumnReading& column);

}  // namespace rowferry
