#pragma once

#include <string_view>

namespace rowferry {

/// Reads `content` as a file in the format that ROWFERRY_FUZZ_FORMAT names, or else in the one that
/// it looks like: as a table, and then as whole cells. Any error is a proper end.
void ReadEverything(std::string_view content);

}  // namespace rowferry
