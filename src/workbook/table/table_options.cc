#include "workbook/table/table_options.h"

#include <algorithm>
#include <charconv>

#include "core/text.h"
#include "options/common_options.h"
#include "workbook/table/ordered_rows.h"

namespace rowferry {
namespace {

Result<TableArea> AreaOf(const Options& options) {
  TableArea area{.has_range = options.Has(kRange)};
  if (options.Has(kRange)) {
    const std::optional<CellRange> range = CellRange::Parse(options.Text(kRange));
    if (!range) {
      return UsageError("--range: {} is not a range of cells", Quoted(options.Text(kRange)))
          .Remedy("write it like B3:F90, B:F, 3:90 or B3; for names, use --sheet or --table");
    }
    area.range = *range;
  }
  int64_t first_row = area.range.first.row;
  if (first_row > 1 || options.Has(kSkipRows)) area.header = TableArea::Header::kFirstFilled;
  first_row += std::min<int64_t>(options.Integer(kSkipRows), kLastReadableRow);
  if (options.Has(kHeaderRow)) {
    const int64_t header_row = options.Integer(kHeaderRow);
    if (header_row < first_row || header_row > area.range.last.row) {
      return UsageError("--header-row {} is a row that --range or --skip-rows leaves out",
                        header_row);
    }
    first_row = header_row;
    area.header = TableArea::Header::kFirst;
  }
  area.range.first.row = static_cast<int32_t>(first_row);
  if (options.Has(kHeaderWith)) area.header = TableArea::Header::kBelowTitle;
  if (!options.Flag(kHeader)) area.header = TableArea::Header::kNone;
  area.is_default = area.header == TableArea::Header::kBelowTitle && !options.Has(kRange) &&
                    !options.Has(kHeaderHeight) && options.Integer(kSkipFooter) == 0 &&
                    !options.Has(kHeaderWith) && !options.Has(kTableNumber) &&
                    !options.Flag(kStopAtBlankRow);
  return area;
}

std::vector<AddedColumn> AddedColumnsOf(const Options& options) {
  using enum AddedColumn::Kind;
  std::vector<AddedColumn> columns;
  for (const auto& [kind, option] :
       {std::pair(kLink, &kAddLink), {kColour, &kAddColour}, {kIndent, &kAddIndent}}) {
    for (std::string& name : options.List(*option))
      columns.push_back({kind, option, std::move(name)});
  }
  return columns;
}

}  // namespace

Result<TableOptions> TableOptions::From(const Options& options) {
  TableOptions table{.skips_hidden_rows = options.Flag(kSkipHiddenRows),
                     .skips_struck_rows = options.Flag(kSkipStruckRows),
                     .added_columns = AddedColumnsOf(options),
                     .keeps_empty_rows = options.Flag(kKeepEmptyRows),
                     .fills_merged = options.Flag(kFillMerged),
                     .keeps_mixed = options.Flag(kKeepMixed),
                     .reads_display_text = options.Flag(kDisplayText),
                     .keeps_leading_zeros = options.Flag(kKeepLeadingZeros),
                     .has_given_error_cells = options.Has(kErrorCells),
                     .display_locale = DisplayLocale(options),
                     .converts_text = options.Has(kLocale) && !options.IsImplied(kLocale.name) &&
                                      !options.Flag(kDisplayText),
                     .null_values = options.List(kNullValue),
                     .has_header = options.Flag(kHeader),
                     .sorts_cells = options.Flag(kSortCells)};
  ARROW_ASSIGN_OR_RAISE(table.table, table::Settings::From(options));
  ARROW_RETURN_NOT_OK(
      CheckExcludes(options, kTable, {&kRange, &kSkipRows, &kHeaderRow, &kHeaderWith}));
  ARROW_RETURN_NOT_OK(CheckExcludes(options, kTableNumber, {&kRange, &kTable}));
  ARROW_RETURN_NOT_OK(CheckExcludes(options, kKeepEmptyRows, {&kSkipHiddenRows, &kSkipStruckRows}));
  ARROW_ASSIGN_OR_RAISE(table.column_notations, ColumnNotations::From(options));
  table.notation = table.column_notations.usual;
  ARROW_ASSIGN_OR_RAISE(table.area, AreaOf(options));
  if (options.Text(kErrorCells) == "fail") table.error_cells = ErrorCells::kFail;
  if (options.Text(kErrorCells) == "text") table.error_cells = ErrorCells::kText;
  for (const std::string& text : table.null_values) {
    double number = 0;
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, number);
    if (parsed.ec == std::errc() && parsed.ptr == end) table.null_numbers.push_back(number);
  }
  return table;
}

bool HoldsNullValue(Cell cell, const CellBlock& block, const SharedStrings& strings,
                    const TableOptions& options) {
  if (cell.kind == CellKind::kSharedText) return strings.IsNullValue(cell.payload);
  if (kNumberKinds.Has(cell.kind))
    return std::ranges::contains(options.null_numbers, cell.number());
  if (cell.kind == CellKind::kEmptyText) return IsAmong("", options.null_values);
  const bool has_text = kTextKinds.Has(cell.kind) || cell.kind == CellKind::kError;
  return has_text && IsAmong(block.Text(cell), options.null_values);
}

std::string PlaceOfRange(const Options& options) {
  if (options.Has(kTableNumber)) return " table number " + options.Text(kTableNumber);
  std::string range = ToLower(Trim(options.Text(kRange)));
  std::erase(range, '$');
  range.erase(0, range.rfind('!') + 1);
  const std::string column = range.substr(0, range.find_first_of("0123456789:"));
  return column.empty() || column == "a" ? "" : " column " + column;
}

}  // namespace rowferry
