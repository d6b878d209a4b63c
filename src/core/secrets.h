#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"

namespace rowferry {

/// Gets the value of the secret option `name` in the `way` "file", "env" or "prompt", where `from`
/// is the file or the variable. Any other way gives nothing.
Result<std::optional<std::string>> FetchSecret(std::string_view name, std::string_view way,
                                               std::string_view from);

}  // namespace rowferry
