#include "workbook/table/advice.h"

#include <algorithm>
#include <set>

#include "core/text.h"
#include "core/values/scalar_text.h"
#include "workbook/cell_text.h"

namespace rowferry {
namespace {

bool PadsWithZeros(const StyleFormat& format) {
  const std::string_view section = std::string_view(format.code).substr(0, format.code.find(';'));
  return section.starts_with("00") && !section.contains('.') && !section.contains('%');
}

/// "numbers", "dates", or nothing for other text and for codes such as 00123 or +4930.
std::string_view WhatItSpells(std::string_view text) {
  if (text.empty() || !(IsDigit(text[0]) || text[0] == '-')) return {};
  Moment moment;
  for (const DateOrder order : {DateOrder::kDayFirst, DateOrder::kMonthFirst}) {
    if (ReadMoment(text, order, moment) == nullptr && moment.days) return "dates";
  }
  if (text.size() > 1 && text[0] == '0' && IsDigit(text[1])) return {};
  std::string plain;
  double value = 0;
  const bool is_number = (ToPlainNumber(text, '.', plain) || ToPlainNumber(text, ',', plain)) &&
                         ReadDouble(plain, value) == nullptr;
  return is_number ? "numbers" : "";
}

}  // namespace

void RemarkOnValuesAsText(const CellBlock& first_block, const SharedStrings& strings,
                          const Place& place, Remarks& remarks) {
  constexpr size_t kRows = 100;
  StringLookup lookup(strings);
  std::string text;
  for (const CellColumn& column : first_block.columns) {
    if (!column.kinds.IsWithin(kTextKinds | kBlankKinds)) continue;
    std::string_view spelled;
    for (size_t row = 0; row < std::min(first_block.rows.size(), kRows); ++row) {
      if (kBlankKinds.Has(column.kind[row])) continue;
      text.clear();
      AppendCellText(column[row], first_block, lookup, text);
      const std::string_view now = WhatItSpells(Trim(text));
      spelled = spelled.empty() || spelled == now ? now : "";
      if (spelled.empty()) break;
    }
    if (spelled.empty()) continue;
    remarks.Add(Severity::kNote, place,
                fmt::format("column {} has {} stored as text, which stay text; see --type",
                            ColumnLetters(column.position), spelled));
  }
}

Status RemarkOnPaddedNumbers(Workbook& workbook, size_t sheet, CellRange range, const Place& place,
                             Remarks& remarks) {
  ARROW_ASSIGN_OR_RAISE(const std::vector<StyleFormat> styles, workbook.Styles());
  if (std::ranges::none_of(styles, PadsWithZeros)) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const auto reader, workbook.ReadSheet(sheet, {.details = true}));
  ARROW_ASSIGN_OR_RAISE(const std::optional<CellBlock> block, reader->Next());
  if (!block) return Status::OK();
  std::set<int32_t> remarked;
  for (const CellDetail& detail : block->details) {
    if (detail.style >= styles.size() || !PadsWithZeros(styles[detail.style])) continue;
    const CellColumn* column = block->Find(detail.column);
    if (column == nullptr || !column->kinds.HasAny(kNumberKinds) ||
        !range.Contains({detail.row, detail.column}) || !remarked.insert(detail.column).second) {
      continue;
    }
    remarks.Add(
        Severity::kNote, place,
        fmt::format(
            "column {} shows its numbers with leading zeros, as {}; --display-text keeps them",
            ColumnLetters(detail.column), Quoted(styles[detail.style].code)));
  }
  return Status::OK();
}

}  // namespace rowferry
