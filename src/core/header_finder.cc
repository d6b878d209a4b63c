#include "core/header_finder.h"

#include <algorithm>

namespace rowferry {
namespace {

/// The most cells that any row from `start` on fills.
int32_t WidthFrom(std::span<const RowOutline> rows, size_t start) {
  return std::ranges::max(rows.subspan(start), {}, &RowOutline::filled).filled;
}

/// Whether the rows above `candidate` can only be a title block.
bool IsBelowTitle(std::span<const RowOutline> rows, size_t candidate) {
  const RowOutline& header = rows[candidate];
  const auto above = rows.first(candidate);
  const int32_t width = WidthFrom(rows, candidate);
  const int32_t title_width = WidthFrom(above, 0);
  const bool after_gap = header.number > above.back().number + 1;
  const bool all_text = header.texts == header.filled;
  // A header may leave a few columns unnamed, as an exported index does.
  const bool spans_table = header.filled * 4 >= width * 3 || header.filled == width - 1;
  if (header.texts == 0 || !spans_table || header.filled <= title_width) return false;

  // Lines such as "Exported | 2024-01-31" are narrower than the table, and a gap sets them off.
  const auto below = rows.subspan(candidate + 1);
  const bool heads_values =
      all_text && !below.empty() &&
      std::ranges::all_of(below, [](const RowOutline& row) { return row.texts < row.filled; });
  if (after_gap) {
    return title_width == 1 || heads_values || (all_text && title_width * 3 <= width * 2);
  }
  if (!all_text) return false;
  if (title_width == 1) {
    // A lone name to the right of a blank cell heads the second of two columns.
    return width > 2 || above.back().first_column <= header.first_column;
  }
  // Without a gap, two names over rows of text may be a header that leaves columns unnamed. They
  // are not if the next row is the only one that is all text.
  return title_width * 2 <= width && heads_values;
}

}  // namespace

size_t FindHeader(std::span<const RowOutline> rows) {
  constexpr size_t kLongestTitle = kHeaderSearchRows * 3 / 4;
  for (size_t candidate = 1; candidate < std::min(rows.size(), kLongestTitle); ++candidate) {
    if (IsBelowTitle(rows, candidate)) return candidate;
  }
  return 0;
}

}  // namespace rowferry
