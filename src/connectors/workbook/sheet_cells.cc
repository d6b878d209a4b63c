#include "connectors/workbook/sheet_cells.h"

#include <arrow/type.h>

#include <algorithm>
#include <map>

#include "core/text.h"
#include "types/types.h"
#include "workbook/model/shared_strings.h"
#include "workbook/table/column_profile.h"
#include "workbook/table/ordered_rows.h"
#include "workbook/table/sheet_view.h"

namespace rowferry {
namespace {

struct WantedCell {
  CellAddress address;
  FixedCell* result;
};

class FixedCellReader {
 public:
  FixedCellReader(Workbook& workbook, const TableOptions& options, Context& context)
      : workbook_(workbook), table_options_(options), context_(context) {}

  Status Read(size_t sheet, std::span<const WantedCell> cells, Place place) {
    place.sheet = workbook_.sheets()[sheet].name;
    TableOptions options{.fills_merged = table_options_.fills_merged,
                         .reads_display_text = table_options_.reads_display_text,
                         .keeps_leading_zeros = table_options_.keeps_leading_zeros,
                         .display_locale = table_options_.display_locale,
                         .place = place,
                         .cache = table_options_.cache};
    Status status = ReadRows(sheet, cells, options);
    if (FailedForLateCells(status)) {
      options.sorts_cells = true;
      status = ReadRows(sheet, cells, options);
    }
    return At(place, status);
  }

 private:
  Status ReadRows(size_t sheet, std::span<const WantedCell> cells, TableOptions& options) {
    CellRange range;
    range.last.row =
        std::ranges::max(cells, {}, [](const WantedCell& one) { return one.address; }).address.row;
    options.sorts_cells = options.sorts_cells || table_options_.sorts_cells;
    ARROW_ASSIGN_OR_RAISE(const auto rows,
                          SheetRows::Open(workbook_, sheet, range, options, context_));
    while (true) {
      ARROW_ASSIGN_OR_RAISE(std::optional<CellBlock> block, rows->Next());
      if (!block) return Status::OK();
      ARROW_ASSIGN_OR_RAISE(const auto strings, workbook_.Strings());
      BlankNullValues(*block, *strings, table_options_);
      for (const auto& [address, result] : cells) {
        const auto row = std::ranges::find(block->rows, address.row);
        if (row == block->rows.end()) continue;
        CellBlock one_row = block->Slice(row - block->rows.begin(), 1);
        one_row.RecountKinds();
        Place place = options.place;
        place.row = address.row;
        place.sheet_column = address.column;
        ARROW_ASSIGN_OR_RAISE(*result, Describe(one_row, *strings, place));
      }
      if (block->rows.back() >= range.last.row) return Status::OK();
    }
  }

  Result<FixedCell> Describe(const CellBlock& row, const SharedStrings& strings,
                             const Place& place) {
    const CellColumn* column = row.Find(place.sheet_column);
    if (column == nullptr || kBlankKinds.Has(column->kind[0])) return FixedCell();
    const Cell cell = (*column)[0];
    const ErrorCells errors = table_options_.error_cells;
    if (cell.kind == CellKind::kUncalculated ||
        (cell.kind == CellKind::kError && errors != ErrorCells::kText)) {
      if (errors == ErrorCells::kFail) {
        return DataError("the cell holds an error, or a formula without a stored result")
            .At(place)
            .Remedy("pass --error-cells null");
      }
      return FixedCell();
    }
    std::string text;
    StringLookup lookup(strings);
    AppendCellText(cell, row, lookup, text);
    ARROW_RETURN_NOT_OK(lookup.status());
    if (cell.kind == CellKind::kUntypedText ||
        (table_options_.converts_text && kTextKinds.Has(cell.kind))) {
      ARROW_ASSIGN_OR_RAISE(const char delimiter, DelimiterOfSheet(workbook_));
      return FixedCell::OfText(text, place, delimiter, context_);
    }
    ColumnProfile profile;
    profile.Add(*column, row);
    TypeChooser chooser(errors);
    chooser.Add(profile, place);
    return FixedCell{TypeName(*chooser.type()), text, text};
  }

  Workbook& workbook_;
  const TableOptions& table_options_;
  Context& context_;
};

}  // namespace

Result<std::vector<FixedCell>> ReadFixedCells(Workbook& workbook, size_t sheet,
                                              std::span<const std::string> addresses,
                                              const TableOptions& options, const Place& place,
                                              Context& context) {
  std::vector<FixedCell> cells(addresses.size());
  std::map<size_t, std::vector<WantedCell>> by_sheet;
  for (size_t i = 0; i < addresses.size(); ++i) {
    const size_t mark = addresses[i].rfind('!');
    const auto address = CellAddress::Parse(Trim(std::string_view(addresses[i]).substr(mark + 1)));
    if (!address) {
      return UsageError("cell() takes the address of one cell, not {}", Quoted(addresses[i]))
          .Remedy("write it like cell('B2') or cell('Cover!B2')");
    }
    size_t index = sheet;
    if (mark != std::string::npos) {
      const Result<size_t> found = workbook.FindSheet(addresses[i].substr(0, mark));
      if (!found.ok()) {
        return UsageError("cell(): there is no sheet {}", Quoted(addresses[i].substr(0, mark)))
            .At({.location = place.location})
            .Remedy(Error::From(found.status()).remedy);
      }
      index = *found;
    }
    by_sheet[index].push_back({*address, &cells[i]});
  }
  FixedCellReader reader(workbook, options, context);
  for (const auto& [index, wanted] : by_sheet)
    ARROW_RETURN_NOT_OK(reader.Read(index, wanted, place));
  // Text that is read as a sheet lacks the lines that options skip.
  for (const auto& [address, cell] : by_sheet[sheet]) {
    if (workbook.format() == "csv" && cell->type.empty() &&
        address.row < options.area.range.first.row) {
      return UsageError("cell() cannot read {} in the skipped lines of a text file",
                        address.ToString())
          .At(place)
          .Remedy("find the header with --header-with, or pass --from csv");
    }
  }
  for (const auto& [index, wanted] : by_sheet) {
    for (const auto& [address, cell] : wanted) {
      cell->WarnIfNull({.location = place.location,
                        .sheet = workbook.sheets()[index].name,
                        .row = address.row,
                        .sheet_column = address.column},
                       context);
    }
  }
  return cells;
}

}  // namespace rowferry
