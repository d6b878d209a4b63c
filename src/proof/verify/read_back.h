#pragma once

#include <arrow/type_fwd.h>

#include <string>
#include <vector>

#include "engine/open.h"

namespace rowferry::proof {

/// How to read one table as it was written. A reader's option NAME follows the writer's out-NAME,
/// so a connector needs a rule here only where that does not say all.
struct ReadBack {
  struct Column {
    std::string name;  ///< As reading gives it. Empty if the column is not stored.
    bool is_json = false;
  };

  /// Fails, before anything is written, if the destination will not show what it is sent.
  static Status CheckPossible(const std::string& location, const OpenedSink& destination,
                              const Options& options);

  static Result<ReadBack> Make(const std::string& location, const Connector& writer,
                               const arrow::Schema& sent, const Options& options);

  Options options;
  std::vector<Column> columns;
  bool is_wide = false;  ///< It holds cells under row keys, and `columns` do not apply.
  bool may_hold_more = false;
  bool drops_empty_rows = false;
};

/// For a workbook that got several tables, of that many rows: the options for each sheet of each.
Result<std::vector<std::vector<Options>>> SheetsOfTables(const std::string& location,
                                                         const Connector& writer,
                                                         std::span<const Options> read_options,
                                                         std::span<const int64_t> rows,
                                                         Context& copy);

}  // namespace rowferry::proof
