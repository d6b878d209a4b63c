#pragma once

#include <vector>

#include "connectors/connector.h"
#include "connectors/workbook/sheet_split.h"
#include "core/columns.h"
#include "workbook/table/sheet_survey.h"

namespace rowferry {

/// Joins the surveys of sheets into one table: columns by name, and types from all their cells.
class PlanBuilder {
 public:
  PlanBuilder(const SourceArguments& arguments, const TableOptions& options, Context& context)
      : arguments_(arguments), options_(options), context_(context) {}

  /// `split` says which sheet it is.
  void Add(SheetSplit split, const SheetSurvey& survey);
  Result<Plan> Finish();

 private:
  struct Sheet {
    SheetSplit split;
    int32_t first_column;
    std::vector<int> joined;  ///< The position in the union of each column of the sheet.
  };

  std::shared_ptr<arrow::DataType> ChooseType(int column);
  void ReportMissingColumns(std::span<const int> needed);

  const SourceArguments& arguments_;
  const TableOptions& options_;
  Context& context_;
  ColumnUnion columns_;
  std::vector<TypeChooser> types_;
  std::vector<Sheet> sheets_;
  std::optional<int64_t> rows_ = 0;
};

}  // namespace rowferry
