#pragma once

#include <optional>
#include <string>
#include <vector>

#include "connectors/csv/scanner.h"
#include "core/wire.h"

namespace rowferry::csv {

/// Where the table lies in a file.
struct Layout {
  Dialect dialect;
  int64_t first_line = 1;  ///< Of the rows below the header.
  size_t first_field = 0;  ///< Fields before it have no name and must be empty.
  std::vector<std::string> names;

  /// Looks at the top of a file and says what it passes over. An empty file has no names.
  static Result<Layout> Find(BlockReader& reader, std::string_view extension, Context& context);

  /// Whether the current line is no row. In a table of one column, an empty line is a null.
  [[nodiscard]] bool Skips(const RowScanner& row) const {
    return row.fields().size() == 1 && first_field + names.size() > 1 && row.is_blank_line();
  }
  /// Whether the current row can be split among the columns.
  [[nodiscard]] bool Fits(const RowScanner& row) const;
  /// Why it cannot.
  [[nodiscard]] Error Misfit(const RowScanner& row) const;

  void Write(WireWriter& wire) const;
  static Layout Read(WireReader& wire);
};

/// Fails with the line of the first byte that is not in the file's encoding.
Status CheckEncoding(const TextBlock& block);

}  // namespace rowferry::csv
