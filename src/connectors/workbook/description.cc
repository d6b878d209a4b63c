#include "connectors/workbook/description.h"

#include <nlohmann/json.hpp>

#include "workbook/opening.h"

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

void Describe(const protection::Findings& findings, Json& facts) {
  if (!findings.encryption.empty()) facts["encryption"] = findings.encryption;
  for (const protection::SignatureFinding& signature : findings.signatures) {
    Json& entry = facts["signatures"].emplace_back(Json{{"signer", signature.signer},
                                                        {"issuer", signature.issuer},
                                                        {"time", signature.time},
                                                        {"holds", signature.fault.empty()},
                                                        {"vouched_for", signature.is_trusted}});
    if (!signature.fault.empty()) entry["fault"] = signature.fault;
  }
}

}  // namespace

Status DescribeWorkbooks(const InputFiles& files, Json& facts, Context& context) {
  if (files.size() > 1) {
    facts["files"] = files.size();
    return Status::OK();
  }
  ARROW_ASSIGN_OR_RAISE(auto access, protection::Access::From(context.options()));
  access.lists_signatures = true;
  ARROW_ASSIGN_OR_RAISE(const OpenedWorkbook opened,
                        OpenWorkbook(*files.front(), std::move(access), context));
  Describe(opened.protection, facts);
  return At({.location = files.front()->path()}, Describe(*opened.workbook, facts));
}

}  // namespace rowferry
