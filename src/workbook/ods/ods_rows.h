#pragma once

#include "workbook/markup/named_styles.h"
#include "workbook/markup/xml_workbook.h"

namespace rowferry {

/// Adds the cells of a table:table-row to the last row of `out`.
Status ParseOdsRow(pugi::xml_node row, const NamedStyles& styles, const ColumnStyles& columns,
                   ParseRequest request, ParsedRows& out);

}  // namespace rowferry
