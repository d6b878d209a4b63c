#pragma once

#include "connectors/hbase/sync/changes.h"
#include "connectors/hbase/sync/destination.h"
#include "wide_rows/row_sorter.h"

namespace rowferry::hbase {

inline constexpr const char* kEmptyRows = "rows without any value, which HBase cannot store";

struct SyncJob {
  Policy policy;
  DeleteScope scope;
  /// Whether to read the table. Without that every row counts as added.
  bool compares = false;
  wide::Shape shape = wide::Shape::kTable;
  bool has_timestamps = false;
  std::vector<wide::Column> columns;  ///< Those that are known beforehand.
};

/// Works out all changes, checks them, and only then makes them: first the puts, then the deletes.
Result<Changes> Sync(wide::RowSorter& rows, const SyncJob& job, Destination& destination);

}  // namespace rowferry::hbase
