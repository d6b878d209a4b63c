#pragma once

#include <memory>

#include "c_api/run_state.h"
#include "engine/table_stream.h"

struct ArrowArrayStream;

namespace rowferry::c_api {

/// Makes `out` the owner of all three. Its failures are recorded in `state`.
void ExportStream(std::shared_ptr<RunState> state, std::unique_ptr<Context> context,
                  std::unique_ptr<TableStream> table, ArrowArrayStream* out);

}  // namespace rowferry::c_api
