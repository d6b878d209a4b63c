#pragma once

#include <string>

#include "workbook/display/format_code.h"
#include "workbook/display/locale_words.h"

namespace rowferry {

/// Shows `size`, which is not negative, under a section that is no date. Returns whether any digit
/// that it shows is not zero, since only then does a minus go before it.
bool AppendNumber(double size, const FormatSection& section, const LocaleWords& locale,
                  std::string& out);

}  // namespace rowferry
