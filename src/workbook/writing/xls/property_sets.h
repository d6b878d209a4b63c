#pragma once

#include "workbook/writing/bytes.h"
#include "workbook/writing/properties.h"

namespace rowferry::writing {

// The two streams of properties in a compound file, in the format of [MS-OLEPS].

Bytes SummaryStream(const Properties& properties);
/// With the custom properties.
Bytes DocumentSummaryStream(const Properties& properties);

}  // namespace rowferry::writing
