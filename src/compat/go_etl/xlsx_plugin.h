#pragma once

#include "compat/go_etl/job.h"
#include "compat/go_etl/record.h"

namespace rowferry::go_etl {

Result<std::unique_ptr<RecordReader>> OpenXlsxReader(const Plugin& plugin, const Plugin::File& file,
                                                     Context& context);

/// The context must have XlsxWriterSettings().
Result<std::unique_ptr<RecordWriter>> OpenXlsxWriter(const Plugin& plugin, const Plugin::File& file,
                                                     std::vector<std::string> names,
                                                     Context& context);
Settings XlsxWriterSettings();

}  // namespace rowferry::go_etl
