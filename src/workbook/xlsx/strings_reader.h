#pragma once

#include <memory>

#include "workbook/shared_strings.h"
#include "workbook/xlsx/part_scan.h"

namespace rowferry {

/// Fills and finishes `strings` from a shared-strings part, which is UTF-8.
Status ReadSharedStrings(std::unique_ptr<ByteStream> part, SharedStrings& strings, Context& context,
                         const ScanKernel& kernel = ChosenKernel(),
                         size_t chunk_bytes = kChunkBytes);

}  // namespace rowferry
