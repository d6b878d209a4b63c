#include "workbook/table/table_options.h"

#include <charconv>

#include "core/common_options.h"
#include "core/text.h"

namespace rowferry {
namespace {

Result<TableArea> AreaOf(const Options& options) {
  TableArea area;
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
  if (!options.Flag(kHeader)) area.header = TableArea::Header::kNone;
  return area;
}

Status CheckCombinations(const Options& options) {
  if (!options.Flag(kHeader) && (options.Has(kHeaderRow) || options.Has(kHeaderHeight))) {
    return UsageError("--no-header contradicts --header-row and --header-height");
  }
  if (options.Has(kHeaderReplacement) && !options.Has(kHeaderPattern)) {
    return UsageError("--header-replacement needs --header-pattern");
  }
  ARROW_RETURN_NOT_OK(CheckExcludes(options, kTable, {&kRange, &kSkipRows, &kHeaderRow}));
  return CheckExcludes(options, kKeepEmptyRows, {&kSkipHiddenRows, &kSkipTotals});
}

}  // namespace

Status CheckExcludes(const Options& options, const Option& option, const OptionList& others) {
  const auto is_on = [&options](const Option& given) {
    return options.Has(given) && (given.type != OptionType::kFlag || options.Flag(given));
  };
  for (const Option* other : others) {
    if (is_on(option) && is_on(*other)) {
      return UsageError("--{} and --{} do not go together", option.name, other->name);
    }
  }
  return Status::OK();
}

Result<TableOptions> TableOptions::From(const Options& options) {
  ARROW_RETURN_NOT_OK(CheckCombinations(options));
  TableOptions table{.header_height = static_cast<size_t>(options.Integer(kHeaderHeight)),
                     .header_replacement = options.Text(kHeaderReplacement),
                     .footer_rows = static_cast<size_t>(options.Integer(kSkipFooter)),
                     .skips_totals = options.Flag(kSkipTotals),
                     .skips_hidden_rows = options.Flag(kSkipHiddenRows),
                     .keeps_empty_rows = options.Flag(kKeepEmptyRows),
                     .fills_merged = options.Flag(kFillMerged),
                     .reads_display_text = options.Flag(kDisplayText),
                     .null_values = options.List(kNullValue)};
  ARROW_ASSIGN_OR_RAISE(table.area, AreaOf(options));
  if (options.Has(kHeaderPattern)) {
    ARROW_ASSIGN_OR_RAISE(table.header_pattern,
                          Regex::Compile(options.Text(kHeaderPattern), kHeaderPattern.name));
  }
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
