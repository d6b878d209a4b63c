#pragma once

#include <memory>
#include <string>

#include "storage/file_system.h"
#include "storage/output_file.h"

namespace rowferry {

// What OutputFile's functions of these names do on the local disk.

Status CheckWritable(RemoteFileSystem& files, const std::string& path, bool overwrite);
Result<std::unique_ptr<OutputFile>> CreateRemoteFile(std::shared_ptr<RemoteFileSystem> files,
                                                     const std::string& path, bool overwrite);

Error AlreadyExists(const std::string& path);

}  // namespace rowferry
