#pragma once

#include <memory>
#include <string>

#include "core/context.h"
#include "storage/file_system.h"

namespace rowferry {

/// The file system of an s3://, hdfs://, webhdfs:// or har:// location, and otherwise null. A run
/// shares one for each server while anything holds it. It connects at its first use.
std::shared_ptr<RemoteFileSystem> BuiltInFileSystem(const std::string& location, Context& context);

}  // namespace rowferry
