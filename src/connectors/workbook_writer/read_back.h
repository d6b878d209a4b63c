#pragma once

#include "connectors/read_back.h"

namespace rowferry::writing {

ReadBackRules WorkbookReadBack();

}  // namespace rowferry::writing
