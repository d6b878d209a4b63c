#pragma once

#include <string>

#include "core/options.h"

namespace rowferry {

/// Whether two paths lead to one place, whether or not a file is there yet. `options` say
/// which names stand for one HDFS.
bool IsSameFile(const std::string& first, const std::string& second, const Options& options = {});

}  // namespace rowferry
