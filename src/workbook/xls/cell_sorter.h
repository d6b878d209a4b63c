#pragma once

#include <span>
#include <string>
#include <vector>

#include "workbook/xls/sheet_index.h"

namespace rowferry::xls {

// For sheets that were written column by column, or in no order. To stay within the memory budget
// they are read once for each band of rows.

struct Band {
  int32_t first_row = 0;
  int32_t last_row = 0;
};

/// Bands with about `band_bytes` of records in each.
Result<std::vector<Band>> PlanBands(File& stream, std::span<const Segment> segments,
                                    int64_t band_bytes, const Context& context);

/// The records of the band's cells, in order. Of a cell that is stored twice it keeps the last, as
/// Excel does, and warns.
Result<std::string> SortBand(File& stream, std::span<const Segment> segments, Band band,
                             const Place& sheet, Context& context);

}  // namespace rowferry::xls
