#pragma once

#include "connectors/read_back.h"

namespace rowferry::elasticsearch {

ReadBackRules IndexReadBack();

}  // namespace rowferry::elasticsearch
