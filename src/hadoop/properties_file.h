#pragma once

#include <string_view>

#include "core/options.h"

namespace rowferry::hadoop {

/// The keys and values of a Java properties file in UTF-8 or Latin-1, in their order.
Settings ParseProperties(std::string_view bytes);

}  // namespace rowferry::hadoop
