#pragma once

#include <string>

#include "workbook/display/format_code.h"
#include "workbook/display/locale_words.h"
#include "workbook/number_cell.h"

namespace rowferry {

/// Shows a serial, which is not negative and lies before the year 10000, under a date section.
/// `words` has the names of months and days, and `decimal_mark` goes before parts of a second.
void AppendSerial(double serial, DateSystem system, const FormatSection& section,
                  const LocaleWords& words, std::string_view decimal_mark, std::string& out);

}  // namespace rowferry
