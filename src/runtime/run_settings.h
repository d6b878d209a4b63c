#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "options/options.h"

namespace rowferry {

/// The options that hold for a whole run, whatever its source and its destination are.
struct RunSettings {
  static RunSettings From(const Options& options);

  std::optional<int> threads;  ///< The default depends on the cores and the memory.
  int64_t memory_bytes = 0;
  std::optional<std::string> temp_dir;  ///< By default the environment chooses the folder.
  std::string time_zone;
  /// A value with more digits than its declared type holds is rounded, and not refused.
  bool rounds = false;
  int64_t max_rows_per_second = 0;  ///< A value of 0 sets no limit.
};

}  // namespace rowferry
