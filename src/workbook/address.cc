#include "workbook/address.h"

#include <algorithm>

#include "core/place.h"
#include "core/text.h"

namespace rowferry {
namespace {

/// One end of a range, of which either half may be missing.
struct Corner {
  std::optional<int32_t> column;
  std::optional<int32_t> row;
};

std::optional<Corner> ParseCorner(std::string_view text) {
  Corner corner;
  int64_t letters = 0;
  int64_t digits = 0;
  size_t at = text.starts_with('$') ? 1 : 0;
  for (; at < text.size() && (text[at] | 0x20) >= 'a' && (text[at] | 0x20) <= 'z'; ++at) {
    letters = (letters * 26) + (text[at] | 0x20) - 'a' + 1;
    if (letters > kSheetColumns) return {};
    corner.column = static_cast<int32_t>(letters - 1);
  }
  if (corner.column && at + 1 < text.size() && text[at] == '$') ++at;
  for (; at < text.size() && text[at] >= '0' && text[at] <= '9'; ++at) {
    digits = (digits * 10) + text[at] - '0';
    if (digits > kLastReadableRow) return {};
    corner.row = static_cast<int32_t>(digits);
  }
  if (at < text.size() || corner.row == 0 || (!corner.row && !corner.column)) return {};
  return corner;
}

}  // namespace

std::optional<CellAddress> CellAddress::Parse(std::string_view text) {
  const std::optional<Corner> corner = ParseCorner(text);
  if (!corner || !corner->row || !corner->column) return {};
  return CellAddress{.row = *corner->row, .column = *corner->column};
}

std::string CellAddress::ToString() const { return ColumnLetters(column) + std::to_string(row); }

std::optional<CellRange> CellRange::Parse(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) {
    const std::optional<CellAddress> start = CellAddress::Parse(Trim(text));
    return start ? std::optional(CellRange{.first = *start}) : std::nullopt;
  }
  const std::optional<Corner> from = ParseCorner(Trim(text.substr(0, colon)));
  const std::optional<Corner> to = ParseCorner(Trim(text.substr(colon + 1)));
  if (!from || !to) return {};
  const CellRange all;
  const auto [top, bottom] =
      std::minmax({from->row.value_or(all.first.row), to->row.value_or(all.last.row)});
  const auto [left, right] =
      std::minmax({from->column.value_or(all.first.column), to->column.value_or(all.last.column)});
  return CellRange{.first = {.row = top, .column = left}, .last = {.row = bottom, .column = right}};
}

std::string CellRange::ToString() const {
  const bool is_open = last.row > kLastReadableRow;
  return first.ToString() + ':' + (is_open ? ColumnLetters(last.column) : last.ToString());
}

}  // namespace rowferry
