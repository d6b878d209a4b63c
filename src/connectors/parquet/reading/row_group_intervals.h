#pragma once

#include <string>
#include <vector>

#include "core/context.h"

namespace rowferry {

inline constexpr Option kRowGroups{
    .name = "row-groups",
    .type = OptionType::kList,
    .value_name = "START:END",
    .help = "Read only these row groups of one file, counted from 0 and without END.",
    .filters_rows = true};

struct RowGroupInterval {
  int start = 0;
  int end = 0;
};

/// For each of a file's row groups, whether --row-groups asks for it. Without the option all are.
Result<std::vector<bool>> WantedRowGroups(const Options& options, int groups);

/// Closes an interval each time its row groups reach `bytes` before compression.
Result<std::vector<RowGroupInterval>> DivideRowGroups(const std::string& location, int64_t bytes,
                                                      Context& context);

}  // namespace rowferry
