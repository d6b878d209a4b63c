#include "workbook/table/sheet_choice.h"

#include <algorithm>

#include "core/text.h"

namespace rowferry {
namespace {

/// Looks no further than the first cell that holds something.
Result<bool> HasData(Workbook& workbook, size_t sheet) {
  ARROW_ASSIGN_OR_RAISE(const auto reader, workbook.ReadSheet(sheet, {}));
  while (true) {
    ARROW_ASSIGN_OR_RAISE(const std::optional<CellBlock> block, reader->Next());
    if (!block) return false;
    const auto has_values = [](const CellColumn& in) { return !in.kinds.IsWithin(kBlankKinds); };
    if (std::ranges::any_of(block->columns, has_values)) return true;
  }
}

}  // namespace

Result<std::optional<size_t>> ChooseSheet(Workbook& workbook, const std::string& location,
                                          const TableOptions& options, Context& context) {
  if (options.sheet) return workbook.FindSheet(*options.sheet);
  const std::vector<SheetInfo>& sheets = workbook.sheets();
  if (sheets.size() == 1 && !sheets.front().hidden) return 0;

  std::optional<size_t> chosen;
  std::vector<std::string> others;
  for (size_t sheet = 0; sheet < sheets.size(); ++sheet) {
    const bool is_candidate = !chosen && !sheets[sheet].hidden;
    const Result<bool> has_data = At({.sheet = sheets[sheet].name}, HasData(workbook, sheet));
    // A damaged sheet is no reason to refuse another, but it is not known to be empty either.
    if (is_candidate || has_data.status().IsCancelled()) ARROW_RETURN_NOT_OK(has_data);
    if (!has_data.ValueOr(true)) continue;
    if (is_candidate) {
      chosen = sheet;
    } else {
      others.push_back(sheets[sheet].name);
    }
  }
  if (others.empty()) return chosen;
  if (!chosen) {
    return DataError("only hidden sheets have data: {}", QuotedList(others))
        .Remedy("choose one with --sheet");
  }
  context.Tally(Severity::kWarning,
                fmt::format("only the sheet {} is read, but there is data in {} too (see --sheet); "
                            "such workbooks",
                            Quoted(sheets[*chosen].name), QuotedList(others)),
                {.location = location});
  return chosen;
}

}  // namespace rowferry
