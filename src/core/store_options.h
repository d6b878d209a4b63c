#pragma once

#include "core/options.h"

namespace rowferry {

/// A store that otherwise needs all rows in one stream has a writer for each split with it.
inline constexpr Option kOutUnordered{
    .name = "out-unordered",
    .type = OptionType::kFlag,
    .help =
        "Write rows as they arrive, from all splits at once, as the workers of a cluster must. Of "
        "rows with the same key, any may win."};

}  // namespace rowferry
