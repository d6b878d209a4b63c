#pragma once

#include <pugixml.hpp>

#include "workbook/writing/styles.h"

namespace rowferry::writing {

/// The number of a style like `base`, with what `change` sets. It is added to the style sheet
/// unless it is there, so a workbook that is filled every day does not grow.
Result<uint32_t> DeriveStyleIn(pugi::xml_node style_sheet, uint32_t base, const Style& change);

}  // namespace rowferry::writing
