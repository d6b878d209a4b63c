#include "workbook/table/header.h"

#include <algorithm>

#include "core/header_finder.h"
#include "core/text.h"
#include "workbook/cell_text.h"

namespace rowferry {
namespace {

using RowTexts = std::map<int32_t, std::string>;

/// Which cells of a row a merged range covers, apart from its own first cell.
std::vector<bool> CoveredCells(int32_t row, std::span<const CellRange> merged) {
  std::vector<bool> covered(merged.empty() ? 0 : kSheetColumns);
  for (const CellRange& range : merged) {
    if (row < range.first.row || row > range.last.row) continue;
    const int32_t first = range.first.column + (row == range.first.row ? 1 : 0);
    std::fill(covered.begin() + first, covered.begin() + range.last.column + 1, true);
  }
  return covered;
}

std::vector<RowOutline> Outline(const std::deque<CellBlock>& blocks,
                                std::span<const CellRange> merged) {
  std::vector<RowOutline> outlines;
  for (const CellBlock& block : blocks) {
    for (size_t row = 0; row < block.rows.size() && outlines.size() < kHeaderSearchRows; ++row) {
      RowOutline& outline = outlines.emplace_back(block.rows[row]);
      // A title that --fill-merged has spread over the table's width is still one cell.
      const std::vector<bool> covered = CoveredCells(outline.number, merged);
      for (const CellColumn& column : block.columns) {
        if (kBlankKinds.Has(column.kind[row]) || (!covered.empty() && covered[column.position])) {
          continue;
        }
        if (outline.filled++ == 0) outline.first_column = column.position;
        if (kTextKinds.Has(column.kind[row])) ++outline.texts;
      }
    }
  }
  return outlines;
}

/// The upper rows of a tall header are sparse, so they look like the end of a title.
size_t FindTopOfHeader(std::span<const RowOutline> rows, size_t height) {
  const size_t fullest = FindHeader(rows);
  const int32_t left =
      std::ranges::min(rows.subspan(fullest), {}, &RowOutline::first_column).first_column;
  size_t top = fullest;
  while (top > 0 && fullest - top + 1 < height && rows[top - 1].number + 1 == rows[top].number &&
         (rows[top - 1].filled > 1 || rows[top - 1].first_column > left)) {
    --top;
  }
  return top;
}

RowTexts TextsOfRow(const std::deque<CellBlock>& blocks, int32_t number, StringLookup& lookup) {
  RowTexts texts;
  for (const CellBlock& block : blocks) {
    const size_t row = std::ranges::lower_bound(block.rows, number) - block.rows.begin();
    if (row == block.rows.size() || block.rows[row] != number) continue;
    for (const CellColumn& column : block.columns) {
      if (kBlankKinds.Has(column.kind[row])) continue;
      AppendCellText(column[row], block, lookup, texts[column.position]);
    }
  }
  return texts;
}

/// Gives each column the names of the groups above it: by merged cells or, in a header that has
/// none, from the nearest name to the left.
void SpreadGroups(std::vector<RowTexts>& rows, int32_t first_row,
                  std::span<const CellRange> merged) {
  bool has_merged = false;
  for (const CellRange& range : merged) {
    const int64_t index = int64_t{range.first.row} - first_row;
    if (index < 0 || index >= std::ssize(rows) || !rows[index].contains(range.first.column))
      continue;
    has_merged = true;
    for (int32_t column = range.first.column + 1; column <= range.last.column; ++column) {
      rows[index].try_emplace(column, rows[index][range.first.column]);
    }
  }
  for (size_t index = rows.size() - 1; index > 0 && !has_merged; --index) {
    RowTexts& groups = rows[index - 1];
    for (const auto& [column, name] : rows[index]) {
      const auto left = groups.find(column - 1);
      if (left != groups.end() && rows[index].contains(column - 1)) {
        groups.try_emplace(column, left->second);
      }
    }
  }
}

RowTexts JoinRows(const std::vector<RowTexts>& rows) {
  RowTexts names;
  std::map<int32_t, std::string_view> last_parts;
  for (const RowTexts& row : rows) {
    for (const auto& [column, text] : row) {
      const std::string_view part = Trim(text);
      std::string& name = names[column];
      if (part.empty() || std::exchange(last_parts[column], part) == part) continue;
      name += name.empty() ? std::string(part) : fmt::format("_{}", part);
    }
  }
  return names;
}

void DropRowsUpTo(std::deque<CellBlock>& blocks, int32_t last_row) {
  while (!blocks.empty() && blocks.front().rows.back() <= last_row) blocks.pop_front();
  if (blocks.empty()) return;
  CellBlock& block = blocks.front();
  const size_t first = std::ranges::upper_bound(block.rows, last_row) - block.rows.begin();
  block = block.Slice(first, block.rows.size() - first);
}

}  // namespace

Result<TableHeader> TakeHeader(std::deque<CellBlock>& top, const TableArea& area,
                               const TableOptions& options, std::span<const CellRange> merged,
                               const SharedStrings& strings) {
  StringLookup lookup(strings);
  TableHeader header{.first_row = top.front().rows.front()};
  if (area.header == TableArea::Header::kBelowTitle) {
    const std::vector<RowOutline> outlines = Outline(top, merged);
    header.title_rows = static_cast<int64_t>(FindTopOfHeader(outlines, options.header_height));
    if (header.title_rows > 0)
      header.title = TextsOfRow(top, header.first_row, lookup).begin()->second;
    header.title_may_be_data =
        std::ranges::count_if(std::span(outlines).first(header.title_rows),
                              [](const RowOutline& row) { return row.filled > 1; }) > 1 ||
        header.title_rows > 2;
    header.first_row = outlines[header.title_rows].number;
  }
  header.last_row = header.first_row + static_cast<int32_t>(options.header_height) - 1;
  std::vector<RowTexts> rows;
  for (int32_t row = header.first_row; row <= header.last_row; ++row) {
    rows.push_back(TextsOfRow(top, row, lookup));
  }
  ARROW_RETURN_NOT_OK(lookup.status());
  if (rows.size() > 1) SpreadGroups(rows, header.first_row, merged);
  header.names = rows.size() > 1 ? JoinRows(rows) : std::move(rows.front());
  if (options.header_pattern) {
    for (auto& [column, name] : header.names) {
      ARROW_ASSIGN_OR_RAISE(
          name, options.header_pattern->ReplaceAll(Trim(name), options.header_replacement));
    }
  }
  DropRowsUpTo(top, header.last_row);
  return header;
}

}  // namespace rowferry
