#pragma once

#include <memory>
#include <string>
#include <vector>

#include "storage/input_file.h"

namespace rowferry {

/// A regular file that a folder or a pattern has yielded.
std::shared_ptr<InputFile> MakeListedFile(std::string path,
                                          std::vector<InputFile::Partition> partitions,
                                          Context& context);

}  // namespace rowferry
