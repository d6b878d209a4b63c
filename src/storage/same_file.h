#pragma once

#include <string>

namespace rowferry {

/// Whether two paths lead to one place, whether or not a file is there yet.
bool IsSameFile(const std::string& first, const std::string& second);

}  // namespace rowferry
