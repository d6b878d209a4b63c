#pragma once

#include <span>
#include <string>
#include <string_view>

namespace rowferry {

/// Which of the options `names` is probably meant, or "". It knows other tools' words for them.
std::string MeantOption(std::string_view typed, std::span<const std::string> names);

}  // namespace rowferry
