#pragma once

#include <string>
#include <string_view>

namespace rowferry::writing {

/// The OpenDocument number style called `name` that shows values as one of Excel's format codes
/// does, after those that it refers to.
std::string NumberStyleXml(std::string_view name, std::string_view code);

}  // namespace rowferry::writing
