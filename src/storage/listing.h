#pragma once

#include <string_view>

namespace rowferry {

/// Whether an entry of a folder is no part of its table: a hidden file, or what another program
/// keeps beside the data, such as _SUCCESS, _temporary or Excel's lock file.
bool IsBookkeeping(std::string_view name, bool is_folder);

}  // namespace rowferry
