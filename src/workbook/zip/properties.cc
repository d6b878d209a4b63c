#include "workbook/zip/properties.h"

#include "core/text.h"
#include "workbook/zip/package.h"

namespace rowferry {
namespace {

std::string NameOf(pugi::xml_node property, bool is_custom) {
  if (is_custom) return "custom." + TextOf(Attribute(property, "name").value());
  const std::string name = ToLower(TextOf(LocalName(property)));
  return name == "lastmodifiedby" ? "lastmodifiedbyuser" : name;
}

}  // namespace

Result<std::vector<DocumentProperty>> ReadPackageProperties(ZipArchive& zip) {
  std::vector<DocumentProperty> properties;
  ARROW_ASSIGN_OR_RAISE(const auto relationships, ReadRelationships(zip, ""));
  for (const Relationship& relationship : relationships) {
    const std::string kind = ToLower(relationship.kind);
    if (!kind.ends_with("properties") || !zip.Has(relationship.part)) continue;
    const bool is_custom = kind.starts_with("custom");
    ARROW_ASSIGN_OR_RAISE(const pugi::xml_document document, ReadSmallPart(zip, relationship.part));
    for (const pugi::xml_node property : document.document_element().children()) {
      const pugi::xml_text value = is_custom ? property.first_child().text() : property.text();
      if (!value.empty()) properties.push_back({NameOf(property, is_custom), TextOf(value.get())});
    }
  }
  return properties;
}

}  // namespace rowferry
