#include "workbook/table/table_options.h"

#include <charconv>

#include "core/common_options.h"
#include "core/text.h"
#include "workbook/workbook.h"

namespace rowferry {
namespace {

Status PlaceFirstRow(const Options& options, TableOptions& table) {
  int64_t first_row = table.range.first.row;
  table.may_have_title = table.has_header && first_row == 1 && !options.Has(kSkipRows);
  first_row += std::min<int64_t>(options.Integer(kSkipRows), kLastReadableRow);
  if (options.Has(kHeaderRow)) {
    if (!table.has_header) return UsageError("--header-row and --no-header contradict each other");
    const int64_t header_row = options.Integer(kHeaderRow);
    if (header_row < first_row || header_row > table.range.last.row) {
      return UsageError("--header-row {} is a row that --range or --skip-rows leaves out",
                        header_row);
    }
    first_row = header_row;
    table.header_is_in_first_row = true;
    table.may_have_title = false;
  }
  table.range.first.row = static_cast<int32_t>(first_row);
  return Status::OK();
}

}  // namespace

Result<TableOptions> TableOptions::From(const Options& options) {
  TableOptions table{.has_header = options.Flag(kHeader),
                     .keeps_empty_rows = options.Flag(kKeepEmptyRows),
                     .null_values = options.List(kNullValue)};
  if (options.Has(kSheet)) table.sheet = options.Text(kSheet);
  if (options.Has(kRange)) {
    const std::optional<CellRange> range = CellRange::Parse(options.Text(kRange));
    if (!range) {
      return UsageError("--range: {} is not a range of cells", Quoted(options.Text(kRange)))
          .Remedy("write it like B3:F90, B:F, 3:90 or B3, and name the sheet with --sheet");
    }
    table.range = *range;
  }
  ARROW_RETURN_NOT_OK(PlaceFirstRow(options, table));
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

}  // namespace rowferry
