#pragma once

#include "workbook/templates/placement.h"
#include "workbook/templates/style_chooser.h"
#include "workbook/writing/formulas/draft.h"

namespace rowferry::writing {

struct Filling {
  const Placement& placement;
  const SheetLayout& layout;
  DraftRows& rows;
  StyleChooser& styles;
  DateSystem date_system;
  int32_t last_row;  ///< That a sheet can have.
};

/// Merges the rows of a draft with those of a template's sheet, in one pass over both.
Status FillSheet(Document& document, const Filling& filling, Context& context);

}  // namespace rowferry::writing
