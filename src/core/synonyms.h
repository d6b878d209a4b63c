#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/scan_request.h"

namespace rowferry {

/// A column's name without the letter case and stray spaces or line breaks in which people differ.
std::string FoldName(std::string_view name);

/// Where --rename gives one name to columns that different sheets name differently, this gives it
/// to them at once, so that they join. Returns the old names of the renamings that it applied.
/// `headers` has the column names of each kind of sheet.
std::vector<std::string> MergeSynonyms(std::span<const ScanRequest::Renaming> renamings,
                                       std::span<std::vector<std::string>* const> headers);

}  // namespace rowferry
