#pragma once

#include <string>
#include <vector>

#include "workbook/zip/zip_archive.h"

namespace rowferry {

/// The names of all parts, in their order. The archive is one that ZipArchive::Open made.
std::vector<std::string> ListParts(const ZipArchive& archive);

}  // namespace rowferry
