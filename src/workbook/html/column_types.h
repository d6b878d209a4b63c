#pragma once

#include <vector>

#include "workbook/delimited/typed_text.h"
#include "workbook/markup/parsed_rows.h"
#include "workbook/table/table_options.h"

namespace rowferry {

/// The types of cells that declare none. As in delimited text, those of a column below the header
/// are numbers, dates or booleans if all of them can be, and else text.
class ColumnTypes {
 public:
  /// Reads `rows` to their end, and judges those that `options` make a table of.
  static Result<ColumnTypes> Survey(RowSource& rows, const TableOptions& options,
                                    const std::string& path, Context& context);

  /// Leaves no kUntypedText.
  void Apply(ParsedRows& parsed) const;

 private:
  friend class ColumnSurvey;

  int64_t first_row_ = 1;
  int64_t last_row_ = 0;
  std::vector<ColumnReading> columns_;
  std::vector<std::string> null_values_;
};

}  // namespace rowferry
