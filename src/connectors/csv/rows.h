#pragma once

#include <memory>
#include <string>
#include <vector>

#include "connectors/csv/layout.h"
#include "connectors/text/evidence.h"
#include "connectors/text/text_table.h"

// The two passes over the rows of a file.

namespace rowferry::csv {

/// How one file is read.
struct FilePlan {
  std::string path;
  Layout layout;
  /// For each column of the file: its position in the plan or -1, and how its text is written.
  std::vector<int> targets;
  std::vector<Notation> notations;

  [[nodiscard]] std::string Serialize() const;
  static Result<FilePlan> Deserialize(std::string_view bytes, int plan_columns);
};

/// What the first pass finds.
struct Survey {
  std::vector<ColumnEvidence> columns;  ///< One for each column of the file.
  int64_t rows = 0;
  int64_t bytes = 0;
};

/// `reader` is at the first row. The file is one of `files` that may be read at once.
Result<Survey> SurveyRows(BlockReader& reader, const FilePlan& file, size_t files,
                          Context& context);

std::unique_ptr<RowDecoder> MakeDecoder(FilePlan file, const arrow::Schema& schema,
                                        Context& context);

}  // namespace rowferry::csv
