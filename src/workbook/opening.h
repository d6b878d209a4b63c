#pragma once

#include "workbook/protection/access.h"
#include "workbook/workbook.h"

namespace rowferry {

struct OpenedWorkbook {
  std::unique_ptr<Workbook> workbook;
  protection::Findings protection;
};

/// What Workbook::Open does, for a caller that has its own password for the file, or wants to know
/// how it is protected. No formula is calculated.
Result<OpenedWorkbook> OpenWorkbook(InputFile& file, protection::Access access, Context& context);

}  // namespace rowferry
