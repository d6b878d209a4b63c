#pragma once

#include <memory>
#include <string>
#include <vector>

#include "contract/source.h"
#include "workbook/table/block_converter.h"
#include "workbook/table/sheet_inference.h"

namespace rowferry {

/// Where a table lies in one sheet of one file.
struct SheetSplit {
  std::string path;
  size_t file = 0;
  size_t sheet = 0;
  std::string sheet_name;
  size_t ordinal = 0;  ///< Numbers the sheet among all that planning read.
  CellRange range;     ///< The range starts below the header.
  bool has_header = true;
  table::RepeatedHeader header;
  /// A value outside these columns of the sheet has no place in the table.
  int32_t first_column = 0;
  int32_t last_column = kSheetColumns - 1;
  /// Maps each column of the plan to its column in the sheet, or to -1.
  std::vector<int32_t> sheet_columns;
  /// Holds TextCells::notation, or "", for each column of the plan. The list is empty if the sheet
  /// has no such cells.
  std::vector<std::string> notations;
  std::vector<int64_t> totals;            ///< The rows to leave out.
  bool is_reviewed = true;                ///< False if planning did not see the end of the table.
  bool sorts_cells = false;               ///< See TableOptions.
  std::vector<int32_t> sources_of_added;  ///< See InferredSheet.
  /// The columns that show formatting start here, after the sheet's own.
  int32_t first_added_column = 0;
  std::vector<int32_t> filled_columns;  ///< See InferredSheet.

  [[nodiscard]] std::string Serialize() const;
  static Result<SheetSplit> Deserialize(std::string_view bytes);
};

/// Holds what planning cached for the read: the decoded rows, or else possibly the open workbook.
struct SheetCache {
  std::shared_ptr<Workbook> workbook;
  std::unique_ptr<KeptRows> rows;
  std::shared_ptr<const SharedStrings> strings;
  DateSystem date_system = DateSystem::k1900;
  size_t sheets_in_file = 1;
};

/// Reports the progress of one pass over a sheet to the run.
class ProgressMeter {
 public:
  /// The work of reading one file once.
  static constexpr int64_t kWhole = 1000;

  /// The pass covers one of the `sheets` sheets of its file.
  ProgressMeter(Progress& progress, size_t sheets)
      : progress_(progress), whole_(static_cast<double>(kWhole) / static_cast<double>(sheets)) {}

  void Reach(double part) {
    const auto done = std::max(done_, static_cast<int64_t>(part * whole_));
    progress_.work_done += done - std::exchange(done_, done);
  }

 private:
  Progress& progress_;
  double whole_;
  int64_t done_ = 0;
};

/// `cached` has either the rows or the workbook.
Result<std::unique_ptr<SplitReader>> ReadSheetSplit(SheetSplit split, SheetCache cached,
                                                    BlockConverter converter,
                                                    const TableOptions& options);

}  // namespace rowferry
