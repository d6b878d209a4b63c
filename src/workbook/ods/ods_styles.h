#pragma once

#include <pugixml.hpp>
#include <set>
#include <span>
#include <string>

#include "workbook/markup/named_styles.h"

namespace rowferry {

struct OdsStyles {
  /// `documents` are root elements. Of two styles with one name the later counts.
  static OdsStyles Of(std::span<const pugi::xml_node> documents);

  NamedStyles cells;  ///< With their number styles as Excel's format codes.
  std::set<std::string, std::less<>> of_hidden_sheets;
};

}  // namespace rowferry
