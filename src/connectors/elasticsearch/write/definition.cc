#include "connectors/elasticsearch/write/definition.h"

#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "connectors/elasticsearch/conventions.h"
#include "core/values/types.h"

namespace rowferry::elasticsearch {
namespace {

using arrow::Type;

// A term has at most 32,766 bytes. Longer text is stored, but cannot be searched for.
constexpr int kLongestKeyword = 8191;
constexpr int64_t kDefaultFieldLimit = 1000;

std::string_view ServerType(const arrow::DataType& type) {
  static const std::map<Type::type, std::string_view> types{{Type::BOOL, "boolean"},
                                                            {Type::INT8, "byte"},
                                                            {Type::INT16, "short"},
                                                            {Type::UINT8, "short"},
                                                            {Type::INT32, "integer"},
                                                            {Type::UINT16, "integer"},
                                                            {Type::INT64, "long"},
                                                            {Type::UINT32, "long"},
                                                            {Type::UINT64, "unsigned_long"},
                                                            {Type::HALF_FLOAT, "float"},
                                                            {Type::FLOAT, "float"},
                                                            {Type::DOUBLE, "double"},
                                                            {Type::DATE32, "date"},
                                                            {Type::DATE64, "date"},
                                                            {Type::TIMESTAMP, "date"},
                                                            {Type::BINARY, "binary"},
                                                            {Type::LARGE_BINARY, "binary"},
                                                            {Type::BINARY_VIEW, "binary"},
                                                            {Type::FIXED_SIZE_BINARY, "binary"}};
  if (arrow::is_decimal(type.id())) return "double";
  return types.contains(type.id()) ? types.at(type.id()) : "keyword";
}

bool IsList(const arrow::DataType& type) {
  return type.id() != Type::MAP &&
         (arrow::is_list_like(type.id()) || arrow::is_list_view(type.id()));
}

struct Definer {
  bool shifts_times;
  int64_t field_count = 0;

  /// Adds the field's mapping to `properties`, and returns its entry for _meta.
  Json Add(const arrow::Field& field, Json& properties) {
    Json hint{{"name", field.name()}};
    ++field_count;
    const arrow::DataType* type = &PlainType(*field.type());
    for (int depth = 1; IsList(*type); ++depth) {
      type = &PlainType(*type->field(0)->type());
      hint["list"] = depth;
    }
    Json& mapping = properties[field.name()];
    if (field.HasMetadata() && field.metadata()->Contains(kJsonMappingKey)) {
      mapping = ParseJson(*field.metadata()->Get(kJsonMappingKey)).value_or(Json());
      if (!mapping.is_object()) mapping = {{"type", "object"}, {"enabled", false}};
    } else if (type->id() == Type::STRUCT) {
      mapping["properties"] = Json::object();
      for (const auto& child : type->fields())
        hint["fields"].push_back(Add(*child, mapping["properties"]));
    } else {
      mapping = LeafMapping(*type);
      hint["type"] = HintedType(*type);
    }
    return hint;
  }

  // Each key of a map would otherwise become a field of the index.
  static Json LeafMapping(const arrow::DataType& type) {
    if (arrow::is_nested(type.id())) return {{"type", "object"}, {"enabled", false}};
    Json mapping{{"type", ServerType(type)}};
    if (ServerType(type) == "keyword") mapping["ignore_above"] = kLongestKeyword;
    return mapping;
  }

  [[nodiscard]] std::string HintedType(const arrow::DataType& type) const {
    if (type.id() == Type::LARGE_STRING || type.id() == Type::STRING_VIEW) return "string";
    if (type.id() != Type::TIMESTAMP || !shifts_times) return TypeName(type);
    const auto& timestamp = static_cast<const arrow::TimestampType&>(type);
    return TypeName(timestamp.timezone().empty() ? *arrow::timestamp(timestamp.unit(), "UTC")
                                                 : type);
  }
};

/// Whether `parent` would map a field of this name by itself. The name may have dots.
bool Admits(const Json& parent, std::string_view name, bool inherited = true) {
  const std::string dynamic = TextOf(parent, {"dynamic"});
  const bool admits = dynamic.empty() ? inherited : dynamic == "true";
  if (Member(parent, {"enabled"}) == false) return false;
  const size_t dot = name.find('.');
  const Json& inner = Member(parent, {"properties", name.substr(0, dot)});
  if (dot == std::string_view::npos || inner.is_null()) return admits;
  return Admits(inner, name.substr(dot + 1), admits);
}

bool LooksDerived(const Json& mapping) {
  static const std::set<std::string> types{"boolean", "byte",         "short",  "integer",
                                           "long",    "float",        "double", "date",
                                           "binary",  "unsigned_long"};
  static const std::set<std::string> others{
      fmt::format(R"({{"ignore_above":{},"type":"keyword"}})", kLongestKeyword),
      R"({"enabled":false,"type":"object"})", R"({"type":"object"})",
      R"({"fields":{"keyword":{"ignore_above":256,"type":"keyword"}},"type":"text"})"};
  if (others.contains(Dump(mapping))) return true;
  if (mapping.size() != 1) return false;
  if (!mapping.contains("properties")) return types.contains(TextOf(mapping, {"type"}));
  return std::ranges::all_of(mapping["properties"], LooksDerived);
}

}  // namespace

const arrow::DataType& PlainType(const arrow::DataType& type) {
  switch (type.id()) {
    case Type::DICTIONARY:
      return PlainType(*static_cast<const arrow::DictionaryType&>(type).value_type());
    case Type::RUN_END_ENCODED:
      return PlainType(*static_cast<const arrow::RunEndEncodedType&>(type).value_type());
    case Type::EXTENSION:
      return PlainType(*static_cast<const arrow::ExtensionType&>(type).storage_type());
    default:
      return type;  // NOLINT(bugprone-return-const-ref-from-parameter): schemas own types.
  }
}

bool CarriesDefinition(const arrow::Schema& schema) {
  return schema.HasMetadata() && schema.metadata()->Contains(kDefinitionKey);
}

Json DefineIndex(const arrow::Schema& schema, const WriteSettings& settings, bool shifts_times) {
  Json body{{"mappings", Json::object()}, {"settings", Json::object()}};
  if (CarriesDefinition(schema)) {
    const Json carried = ParseJson(*schema.metadata()->Get(kDefinitionKey)).value_or(Json());
    for (const char* part : {"mappings", "settings"}) {
      if (Member(carried, {part}).is_object()) body[part] = carried[part];
    }
    return body;
  }
  Definer definer{shifts_times};
  Json& mappings = body["mappings"];
  for (const int column : settings.fields) {
    Json hint = definer.Add(*schema.field(column), mappings["properties"]);
    mappings["_meta"][kMetaKey]["columns"].push_back(std::move(hint));
  }
  if (2 * definer.field_count > kDefaultFieldLimit) {
    body["settings"]["index.mapping.total_fields.limit"] =
        kDefaultFieldLimit + (2 * definer.field_count);
  }
  return body;
}

const Json& MappingOf(const Json& parent, std::string_view name) {
  const Json& own = Member(parent, {"properties", name});
  const size_t dot = name.find('.');
  if (!own.is_null() || dot == std::string_view::npos) return own;
  return MappingOf(Member(parent, {"properties", name.substr(0, dot)}), name.substr(dot + 1));
}

void GiveWay(Json& mappings, const Json& theirs) {
  // A column such as a.b is a field of their object a.
  const Json ours = Member(mappings, {"properties"});
  for (const auto& field : ours.items()) {
    if (MappingOf(theirs, field.key()).is_null() && Admits(theirs, field.key())) continue;
    mappings["properties"].erase(field.key());
  }
  for (const auto& member : theirs.items()) {
    if (member.key() != "properties" && member.key() != "_meta") {
      mappings[member.key()] = member.value();
      continue;
    }
    for (const auto& entry : member.value().items())
      mappings[member.key()][entry.key()] = entry.value();
  }
}

Json ChosenPart(Json mappings) {
  mappings["_meta"].erase(kMetaKey);
  if (!Admits(mappings, "")) return mappings;
  const Json fields = Member(mappings, {"properties"});
  for (const auto& field : fields.items()) {
    if (LooksDerived(field.value())) mappings["properties"].erase(field.key());
  }
  return mappings;
}

}  // namespace rowferry::elasticsearch
