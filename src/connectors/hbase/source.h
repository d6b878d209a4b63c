#pragma once

#include <memory>

#include "connectors/connector.h"

namespace rowferry::hbase {

inline constexpr Option kAllVersions{
    .name = "all-versions",
    .type = OptionType::kFlag,
    .help = "Read every version of each cell, not only the newest. It implies --cells."};
inline constexpr Option kSince{
    .name = "since",
    .value_name = "TIME",
    .help = "Read only cells with this timestamp or a later one: a date, a time or milliseconds.",
    .filters_rows = true};
inline constexpr Option kUntil{.name = "until",
                               .value_name = "TIME",
                               .help = "Read only cells with an earlier timestamp.",
                               .filters_rows = true};
inline constexpr Option kSaveToken{
    .name = "hbase-save-credentials",
    .value_name = "FILE",
    .help = "Get a delegation token, for workers that have no ticket, and save it in a new file."};

Result<std::unique_ptr<Source>> MakeSource(SourceArguments arguments, Context& context);

}  // namespace rowferry::hbase
