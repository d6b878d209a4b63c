#pragma once

#include "connectors/connector.h"

namespace rowferry {

inline constexpr Option kSkipBadFiles{
    .name = "skip-bad-files",
    .type = OptionType::kFlag,
    .help =
        "Leave out, with a warning, workbooks and sheets that are unreadable or unlike the rest.",
    .filters_rows = true};

/// The chosen sheets of all workbooks, as one table. A sheet is a split.
Result<std::unique_ptr<Source>> MakeWorkbookSource(SourceArguments arguments, Context& context);

}  // namespace rowferry
