#pragma once

#include <memory>

#include "storage/file_sink.h"
#include "workbook/writing/book_writer.h"

namespace rowferry::writing {

/// Refuses the options that lay out tables, which mean nothing beside --out-cells.
Status CheckCellOptions(const Options& options);

/// Writes each row as one cell, at the sheet and address that the row gives. The writer gets the
/// formulas as they are, so it is a Draft.
Result<std::unique_ptr<FileEncoder>> MakeCellEncoder(std::unique_ptr<BookWriter> writer,
                                                     std::string default_sheet,
                                                     int64_t memory_bytes, Context& context);

}  // namespace rowferry::writing
