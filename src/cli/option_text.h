#pragma once

#include <string>
#include <string_view>

#include "core/options.h"

namespace rowferry::cli {

/// The width of all help.
inline constexpr size_t kHelpWidth = 80;

/// A heading, after an empty line, and its options. Nothing if there are none.
std::string OptionSection(std::string_view title, const OptionList& options);

/// Every option of the engine, as the page docs/options.md.
std::string OptionReference();

}  // namespace rowferry::cli
