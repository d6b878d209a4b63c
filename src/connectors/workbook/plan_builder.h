#pragma once

#include <deque>
#include <map>
#include <vector>

#include "connectors/connector.h"
#include "connectors/workbook/sheet_split.h"
#include "contract/unpivot_slots.h"
#include "core/wire.h"
#include "text/delimited/fixed_cells.h"
#include "types/columns.h"
#include "workbook/table/joined_type.h"
#include "workbook/table/sheet_inference.h"

namespace rowferry {

/// Joins the inferred sheets into one table. Columns match by name, and types come from all their
/// cells.
class PlanBuilder {
 public:
  PlanBuilder(const SourceArguments& arguments, const TableOptions& options, Remarks& remarks,
              Context& context)
      : arguments_(arguments),
        options_(options),
        remarks_(remarks),
        context_(context),
        slots_(arguments.request) {}

  /// Adds the sheet that `split` identifies.
  void Add(SheetSplit split, const InferredSheet& inferred, std::vector<FixedCell> cells);
  /// Removes the sheets that do not match the others or --schema, and returns the reasons. Call it
  /// after the last Add.
  Result<std::vector<Error>> RemoveMismatchedFiles();
  /// The sheets of an export go back to a wide table, which stores any mixture of cells as it is.
  Result<Plan> Finish(bool is_export);

  [[nodiscard]] bool empty() const { return sheets_.empty(); }

 private:
  /// What all sheets with the same header have in common.
  struct Layout {
    std::vector<std::string> names;
    std::vector<JoinedType> types;
    std::pair<size_t, int64_t> weight;  ///< Counts the sheets with this header, and their rows.
    std::optional<std::string> deviation;
    std::vector<int> joined;                       ///< The position of each column in the union.
    std::vector<std::vector<std::string>> levels;  ///< See InferredSheet.
    size_t added_columns = 0;
    Place first_sheet;
    std::vector<Heading> headings;  ///< Holds the headings of the unpivoted columns.
  };

  struct Sheet {
    SheetSplit split;
    Layout* layout;
    int32_t first_column;
    std::optional<int64_t> rows;
    std::vector<FixedCell> cells;
  };

  [[nodiscard]] Result<std::optional<std::string>> DeviationFromSchema(const Layout& layout) const;
  Split MakeSplit(Sheet& sheet, std::span<const int> needed, const ColumnUnion& columns);

  const SourceArguments& arguments_;
  const TableOptions& options_;
  Remarks& remarks_;
  Context& context_;
  UnpivotSlots slots_;
  std::deque<Layout> layouts_;
  std::map<std::pair<std::vector<std::string>, std::vector<std::vector<std::string>>>, Layout*>
      layout_of_header_;
  std::vector<Sheet> sheets_;
  std::vector<std::string> merged_names_;
};

// Defined in inferred_file.cc.

struct NamedInference {
  SheetSplit split;
  InferredSheet inferred;
  std::vector<FixedCell> cells;  ///< Has one entry for each of Shaping::cells.
  SheetCache cached;             ///< The cache is not serialised.
};

/// What planning learned of one file.
struct InferredFile {
  void Write(WireWriter& out) const;
  static Result<InferredFile> Read(WireReader& in);

  std::vector<NamedInference> sheets;
  std::vector<Error> faults;
  std::string exports;  ///< Holds the result of ExportRecords::ToText.
};

}  // namespace rowferry
