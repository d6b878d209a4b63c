#include "connectors/workbook/description.h"

#include <nlohmann/json.hpp>

#include "workbook/workbook.h"

namespace rowferry {
namespace {

using Json = nlohmann::ordered_json;

Status Describe(Workbook& workbook, Json& facts) {
  facts["format"] = workbook.format();
  Json& sheets = facts["sheets"] = Json::array();
  for (const SheetInfo& sheet : workbook.sheets()) {
    sheets.push_back({{"name", sheet.name}, {"hidden", sheet.hidden}});
  }
  ARROW_ASSIGN_OR_RAISE(const std::vector<NamedRange> ranges, workbook.NamedRanges());
  for (const NamedRange& range : ranges) {
    facts[range.is_table ? "tables" : "named_ranges"].push_back(
        {{"name", range.name},
         {"sheet", workbook.sheets()[range.sheet].name},
         {"range", range.range.ToString()}});
  }
  ARROW_ASSIGN_OR_RAISE(const std::vector<DocumentProperty> properties, workbook.Properties());
  for (const DocumentProperty& property : properties) {
    facts["properties"][property.name] = property.value;
  }
  return Status::OK();
}

}  // namespace

Status DescribeWorkbooks(const InputFiles& files, Json& facts, Context& context) {
  if (files.size() > 1) {
    facts["files"] = files.size();
    return Status::OK();
  }
  ARROW_ASSIGN_OR_RAISE(const auto workbook, Workbook::Open(*files.front(), context));
  return At({.location = files.front()->path()}, Describe(*workbook, facts));
}

}  // namespace rowferry
