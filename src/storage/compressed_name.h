#pragma once

#include <string>

#include "core/context.h"

namespace rowferry {

/// `destination`, with the suffix that --out-file-compression gives a single file.
std::string CompressedName(const std::string& destination, Context& context);

}  // namespace rowferry
