#pragma once

#include <arrow/io/type_fwd.h>

#include <memory>

#include "workbook/workbook.h"

namespace rowferry {

/// Opens an xlsx, xlsm, xltx or xltm workbook, transitional or strict.
Result<std::unique_ptr<Workbook>> OpenXlsx(std::shared_ptr<arrow::io::RandomAccessFile> file,
                                           Context& context);

}  // namespace rowferry
