#pragma once

#include <pugixml.hpp>
#include <string_view>
#include <vector>

#include "workbook/workbook.h"

// What SpreadsheetML and the HTML that Excel saves have in common.

namespace rowferry {

/// `format` is a code, or a name such as "Short Date".
StyleFormat OfficeFormat(std::string_view format);

/// Adds those in the DocumentProperties and CustomDocumentProperties under `parent`.
void AddOfficeProperties(pugi::xml_node parent, std::vector<DocumentProperty>& properties);

/// `sheet` has a child WorksheetOptions, or else is visible.
bool IsHiddenOfficeSheet(pugi::xml_node sheet);

}  // namespace rowferry
