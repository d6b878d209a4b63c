#include "workbook/templates/scan.h"

#include <algorithm>

#include "workbook/cell_text.h"

namespace rowferry::writing {

Status ScanSheet(Workbook& workbook, size_t sheet,
                 const std::function<bool(const rowferry::CellBlock&)>& visit) {
  const Place place{.sheet = workbook.sheets()[sheet].name};
  ARROW_ASSIGN_OR_RAISE(const auto reader, At(place, workbook.ReadSheet(sheet, {.details = true})));
  while (true) {
    ARROW_ASSIGN_OR_RAISE(const auto block, At(place, reader->Next()));
    if (!block || (!block->rows.empty() && !visit(*block))) return Status::OK();
  }
}

Result<std::vector<std::string>> TextsOfRow(Workbook& workbook, size_t sheet, int32_t row,
                                            int32_t left, int32_t right) {
  ARROW_ASSIGN_OR_RAISE(const auto strings, workbook.Strings());
  StringLookup lookup(*strings);
  std::vector<std::string> texts(right - left + 1);
  Status codes;
  ARROW_RETURN_NOT_OK(ScanSheet(workbook, sheet, [&](const rowferry::CellBlock& block) {
    const auto found = std::ranges::find(block.rows, row);
    if (found == block.rows.end()) return block.rows.back() < row;
    codes = strings->CheckCodes(block);
    for (const rowferry::CellColumn& column : block.columns) {
      if (!codes.ok() || column.position < left || column.position > right) continue;
      AppendCellText(column[found - block.rows.begin()], block, lookup,
                     texts[column.position - left]);
    }
    return false;
  }));
  ARROW_RETURN_NOT_OK(codes);
  ARROW_RETURN_NOT_OK(lookup.status());
  return texts;
}

}  // namespace rowferry::writing
