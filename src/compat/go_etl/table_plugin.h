#pragma once

#include "compat/go_etl/feed.h"
#include "compat/go_etl/job.h"
#include "compat/go_etl/record.h"
#include "engine/scan.h"

// rowferry's own connectors, where the other end of the job is go-etl's xlsx or csv.

namespace rowferry::go_etl {

/// The scan must outlive it.
std::unique_ptr<RecordReader> MakeTableReader(Scan& scan, Context& context);

/// `feed` is open. The fields get the types of the reader's `columns`.
Result<std::unique_ptr<RecordWriter>> OpenTableWriter(Feed& feed,
                                                      const std::vector<std::string>& names,
                                                      const Columns& columns, TableInfo table,
                                                      Context& context);

}  // namespace rowferry::go_etl
