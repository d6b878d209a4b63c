#pragma once

#include <string>

#include "core/context.h"

namespace rowferry::hbase {

/// See Connector::delegate.
Result<Settings> Delegate(const std::string& url, Context& context);

}  // namespace rowferry::hbase
