#pragma once

#include "workbook/protection/signing/verifier.h"

namespace rowferry::protection {

/// The archive as it was signed: it refuses to open a part outside `coverage`, and hides the
/// relationships that are. So no reader, present or future, can be led to unsigned data.
std::unique_ptr<ZipArchive> RestrictToSigned(std::shared_ptr<ZipArchive> zip, Coverage coverage);

/// Fails if a sheet, or another part that bears on cells, is unsigned or is linked by an unsigned
/// relationship. Office leaves some other parts, such as the properties, unsigned on purpose.
Status CheckCoverage(ZipArchive& zip, const Coverage& coverage);

}  // namespace rowferry::protection
