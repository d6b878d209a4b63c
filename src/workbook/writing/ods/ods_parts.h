#pragma once

#include <span>
#include <string>
#include <string_view>

#include "workbook/writing/book_writer.h"
#include "workbook/writing/properties.h"

// All the XML of an ods file but its rows.

namespace rowferry::writing {

inline constexpr std::string_view kOdsMediaType = "application/vnd.oasis.opendocument.spreadsheet";

/// Up to the first sheet.
std::string ContentHeadXml(std::span<const SheetLayout> sheets, const Styles& styles);
/// Up to its first row. The rows are followed by kTableEnd.
std::string TableHeadXml(const SheetLayout& sheet);
inline constexpr std::string_view kTableEnd = "</table:table>";
std::string ContentTailXml(std::span<const SheetLayout> sheets);

std::string OdsStylesXml();
std::string OdsSettingsXml(std::span<const SheetLayout> sheets);
Result<std::string> OdsMetaXml(const Properties& properties);
std::string OdsManifestXml();

}  // namespace rowferry::writing
