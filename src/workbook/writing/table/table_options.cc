#include "workbook/writing/table/table_options.h"

#include <set>

#include "core/common_options.h"
#include "core/text.h"
#include "workbook/writing/default_options.h"
#include "workbook/writing/names.h"
#include "workbook/writing/options.h"

namespace rowferry::writing {
namespace {

// Excel holds from 200 to 250, depending on its language, and our own formats need room too.
constexpr size_t kMaxNumberFormats = 160;

Status CheckNames(const TableOptions& table) {
  if (table.name_by_source && !table.sheets.empty()) {
    return UsageError("--out-sheet and --out-sheet-per-source both name the sheets")
        .Remedy("give only one of them");
  }
  NameSet sheets;
  for (const std::string& name : table.sheets) {
    ARROW_RETURN_NOT_OK(CheckSheetName(name, ErrorKind::kUsage));
    if (!sheets.Claim(name)) {
      return UsageError("--out-sheet gives the name {} twice", Quoted(name))
          .Remedy("choose names that differ in more than letter case");
    }
  }
  const bool tables_choose_sheets = table.has_template && table.sheets.empty();
  if (!table.name_by_source && !tables_choose_sheets &&
      table.tables.size() > std::max<size_t>(table.sheets.size(), 1)) {
    return UsageError("--out-table is given more often than --out-sheet")
        .Remedy("give it once, or once for each sheet");
  }
  for (const std::string& name : table.tables) ARROW_RETURN_NOT_OK(CheckTableName(name));
  return Status::OK();
}

Result<std::vector<TableOptions::NumberFormat>> ParseNumberFormats(const Options& options) {
  std::vector<TableOptions::NumberFormat> formats;
  std::set<std::string> codes;
  for (const std::string& setting : options.List(kOutNumberFormat)) {
    const size_t equals = setting.find('=');
    if (equals == std::string::npos) {
      return UsageError("--out-number-format {} names no column", Quoted(setting))
          .Remedy("write NAME=CODE, such as amount=#,##0.00");
    }
    formats.push_back({.column = setting.substr(0, equals), .code = setting.substr(equals + 1)});
    ARROW_RETURN_NOT_OK(CheckNumberFormat(formats.back().code));
    codes.insert(formats.back().code);
  }
  for (const Option* option : {&kOutDateNumberFormat, &kOutTimestampNumberFormat}) {
    if (options.Has(*option)) ARROW_RETURN_NOT_OK(CheckNumberFormat(options.Text(*option)));
  }
  if (codes.size() > kMaxNumberFormats) {
    return UsageError("--out-number-format gives {} different codes, and the limit is {}",
                      codes.size(), kMaxNumberFormats);
  }
  return formats;
}

Result<std::vector<TableOptions::Formula>> ParseFormulas(const Options& options) {
  std::vector<TableOptions::Formula> formulas;
  for (const std::string& setting : options.List(kOutFormula)) {
    const size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos) {
      return UsageError("--out-formula {} names no column", Quoted(setting))
          .Remedy("write NAME=FORMULA, such as total=[@price]*[@count]");
    }
    formulas.push_back({setting.substr(0, equals), setting.substr(equals + 1)});
  }
  return formulas;
}

Result<CellAddress> ParseStart(const Options& options, const BookLimits& limits) {
  const std::string text = options.Text(kOutStartCell);
  const CellAddress last{.row = limits.rows - (options.Flag(kOutHeader) ? 1 : 0),
                         .column = limits.columns - 1};
  const auto start = CellAddress::Parse(Trim(text));
  if (!start || start->row > last.row || start->column > last.column) {
    return UsageError("--out-start-cell {} is not a cell where a table can start in an {} file",
                      Quoted(text), limits.format)
        .Remedy(fmt::format("give an address from A1 to {}", last.ToString()));
  }
  return *start;
}

}  // namespace

Result<TableOptions> TableOptions::From(const Options& options, const BookLimits& limits) {
  TableOptions table{.sheets = options.List(kOutSheet),
                     .name_by_source = options.Flag(kOutSheetPerSource),
                     .tables = options.List(kOutTable),
                     .has_template = options.Has(kOutTemplate),
                     .header = options.Flag(kOutHeader),
                     .plain = options.Flag(kOutPlain),
                     .cut_text = options.Flag(kOutTruncateText)};
  ARROW_RETURN_NOT_OK(CheckNames(table));
  ARROW_ASSIGN_OR_RAISE(table.number_formats, ParseNumberFormats(options));
  ARROW_ASSIGN_OR_RAISE(table.formulas, ParseFormulas(options));
  ARROW_ASSIGN_OR_RAISE(table.start, ParseStart(options, limits));
  return table;
}

}  // namespace rowferry::writing
