#pragma once

#include "compat/go_etl/job.h"
#include "compat/go_etl/record.h"

// These follow Go's encoding/csv, not rowferry's own rules for text: there are comment lines,
// quotes are strict, nothing is trimmed or guessed, and a quoted null is still a null.

namespace rowferry::go_etl {

Result<std::unique_ptr<RecordReader>> OpenCsvReader(const Plugin& plugin, const Plugin::File& file,
                                                    Context& context);
Result<std::unique_ptr<RecordWriter>> OpenCsvWriter(const Plugin& plugin, const Plugin::File& file,
                                                    std::vector<std::string> names,
                                                    Context& context);

}  // namespace rowferry::go_etl
