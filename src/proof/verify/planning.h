#pragma once

#include <arrow/type_fwd.h>

#include <string>

#include "engine/open.h"

namespace rowferry::proof {

/// Fails, before anything is written, if the destination will not show what it is sent.
Status CheckCanReadBack(const std::string& location, const OpenedSink& destination,
                        const Options& options);

Result<ReadBack> PlanReadBack(const std::string& location, const Connector& writer,
                              const arrow::Schema& sent, const Options& options);

}  // namespace rowferry::proof
