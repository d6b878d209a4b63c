#pragma once

#include "core/batch.h"

namespace rowferry {

// The columns of --origin-columns go after all others.

Result<std::shared_ptr<arrow::Schema>> WithOriginFields(const arrow::Schema& schema);
Result<Batch> WithOriginColumns(Batch batch);

}  // namespace rowferry
