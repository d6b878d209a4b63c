#include "core/schema_file.h"

#include <arrow/type.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "core/text.h"
#include "core/values/types.h"

namespace rowferry {
namespace {

Result<std::shared_ptr<arrow::Schema>> Read(std::istream& in) {
  arrow::FieldVector fields;
  try {
    const nlohmann::json document = nlohmann::json::parse(in);
    for (const nlohmann::json& column : document.at("columns")) {
      ARROW_ASSIGN_OR_RAISE(auto type, ParseType(column.at("type").get<std::string>()));
      fields.push_back(arrow::field(column.at("name").get<std::string>(), std::move(type)));
    }
  } catch (const std::exception& exception) {
    const std::string_view what = exception.what();
    return UsageError("--schema: this is not a schema file:{}", what.substr(what.find(']') + 1))
        .Remedy("make one with `rowferry inspect SOURCE --json > FILE`");
  }
  auto schema = arrow::schema(std::move(fields));
  if (!schema->HasDistinctFieldNames()) return UsageError("--schema: a column is listed twice");
  return schema;
}

}  // namespace

Result<std::shared_ptr<arrow::Schema>> ReadSchemaFile(const std::string& path) {
  std::ifstream in(path);
  if (!in) return UsageError("--schema: cannot read {}", Quoted(path));
  return At({.location = path}, Read(in));
}

}  // namespace rowferry
