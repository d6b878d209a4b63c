#pragma once

#include <optional>
#include <vector>

#include "workbook/xlsx/xml_chunker.h"

namespace rowferry {

struct ScannedRows {
  std::vector<CellBlock> blocks;
  /// So many rows at the start had no number, and are counted from the end of the chunk before.
  size_t counted_rows = 0;
  int32_t last_row = 0;
  bool last_row_is_known = false;
  std::optional<Error> fault;  ///< It is in the last row, unless it names another.
  bool ended = false;
  int64_t most_bytes_left = 0;
};

/// Decodes one chunk of `sheetData`.
Result<ScannedRows> ScanRows(const XmlChunk& chunk, NumberStyles styles, const ScanKernel& kernel);

}  // namespace rowferry
