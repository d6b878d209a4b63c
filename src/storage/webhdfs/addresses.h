#pragma once

#include <string>
#include <vector>

#include "hadoop/configuration.h"
#include "storage/remote/file_url.h"

namespace rowferry::webhdfs {

/// The web servers of the name nodes that a location means, such as http://host:9870.
Result<std::vector<std::string>> FindNameNodes(const FileUrl& url,
                                               const hadoop::Configuration& keys);

/// Of HOST or HOST:PORT.
std::string HostOf(const std::string& address);

}  // namespace rowferry::webhdfs
