#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>

#include "wide_rows/row_store.h"

namespace rowferry::hbdump {

/// Streams the rows of one dump, in the order of the file, each numbered by its first line.
std::unique_ptr<wide::RowReader> MakeDumpReader(std::shared_ptr<arrow::io::InputStream> input,
                                                const wide::Selection& selection, bool latin1,
                                                Context& context);

}  // namespace rowferry::hbdump
