#pragma once

#include "core/where/condition.h"
#include "wide_rows/row.h"

namespace rowferry::wide {

/// A range that holds every key that can meet `condition`, where the key column is a string.
KeyRange KeysMeeting(const Condition& condition);

}  // namespace rowferry::wide
