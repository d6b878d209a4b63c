#pragma once

#include <arrow/type_fwd.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wide_rows/codec.h"
#include "wide_rows/names.h"
#include "wide_rows/row.h"

namespace rowferry::wide {

/// Describes an export of a table, so that its rows can be loaded back safely.
struct ExportRecord {
  struct ColumnForm {
    std::shared_ptr<arrow::DataType> type;
    Encoding encoding = Encoding::kText;
  };

  std::string cluster;  ///< The cluster's id. Like `table`, it is empty for a dump.
  std::string table;
  int64_t time = 0;  ///< When the export began, in milliseconds by its own machine's clock.
  /// The latest timestamp of a cell, if the export saw all columns before it wrote.
  std::optional<int64_t> newest;

  KeyRange keys;
  std::vector<std::string> families;  ///< An empty list means all families.
  /// The exported columns in ascending order, or nothing if all were exported.
  std::optional<std::vector<Column>> only_columns;
  std::string filter;        ///< The option, without dashes, that left out other rows.
  bool lacks_cells = false;  ///< Whether that option also left out cells of the exported rows.

  std::string time_zone;
  /// The form of each column, by its name in the table. Columns of plain text are left out.
  std::map<std::string, ColumnForm> columns;
  /// Maps each name that --rename gave to the column's name in the table.
  std::map<std::string, std::string> stored_names;

  /// Serialises the record in the form that ExportRecords::Add takes.
  [[nodiscard]] std::string ToText() const;
  /// Returns all records in the schema's metadata.
  static Result<std::vector<ExportRecord>> Of(const arrow::Schema& schema);
};

}  // namespace rowferry::wide
