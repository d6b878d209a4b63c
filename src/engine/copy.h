#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/context.h"

namespace rowferry {

struct CopyReport {
  /// Rows that met --where and --limit. After a success it is the sum of the next two.
  int64_t rows_read = 0;
  int64_t rows_written = 0;
  int64_t rows_rejected = 0;
  /// After a failure, what became of the destination. It may be empty.
  std::string aftermath;
};

/// The main job. `report` is filled in after a failure too.
Status Copy(std::span<const std::string> sources, const std::string& destination, Context& context,
            CopyReport& report);

}  // namespace rowferry
