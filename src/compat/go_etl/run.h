#pragma once

#include <string>

#include "core/context.h"

namespace rowferry::go_etl {

struct RunReport {
  int64_t tasks = 0;
  int64_t finished_tasks = 0;
  int64_t records_written = 0;  ///< By those tasks.
  int64_t dirty_records = 0;
};

/// Runs a job file of go-etl, one file after another. `settings` hold for all of them. `report` is
/// filled in after a failure too.
Status RunJob(const std::string& path, const Settings& settings, const Observer& observer,
              RunReport& report);

}  // namespace rowferry::go_etl
