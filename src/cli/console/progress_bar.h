#pragma once

#include <cstddef>
#include <string>

#include "core/context.h"

namespace rowferry {

/// "0.25 s", "12.3 s", "4 min 05 s" or "2 h 10 min".
std::string DurationText(double seconds);

/// One line, narrower than `width`, that says how far a run is after `seconds`.
std::string ProgressBar(const Progress& progress, double seconds, size_t width);

}  // namespace rowferry
