#include "wide_rows/export_record.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "contract/export_records.h"
#include "types/types.h"
#include "wide_rows/names.h"
#include "wide_rows/options.h"

namespace rowferry::wide {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kVersion = 1;

Error Unreadable(std::string_view why) {
  return DataError("the source's record of its export from HBase {}", why)
      .Remedy(fmt::format("export again, or pass --no-{} to load the rows as any others",
                          kFollowExport.name));
}

Result<ExportRecord> Parse(const std::string& text) try {
  const Json json = Json::parse(text);
  if (json.at("version") != kVersion) return Unreadable("is from a later rowferry");
  const auto bytes = [&](const char* name) { return Unescape(json.value(name, "")).value_or(""); };
  ExportRecord record{.cluster = json.value("cluster", ""),
                      .table = json.value("table", ""),
                      .time = json.value("time", int64_t{0}),
                      .keys = {.start = bytes("start_key"), .stop = bytes("stop_key")},
                      .filter = json.value("filter", ""),
                      .lacks_cells = json.value("lacks_cells", false),
                      .time_zone = json.at("time_zone")};
  if (json.contains("newest")) record.newest = json["newest"].get<int64_t>();
  for (const Json& family : json.value("families", Json::array())) {
    record.families.push_back(Unescape(family.get<std::string>()).value_or(""));
  }
  if (json.contains("only_columns")) {
    std::vector<Column>& only = record.only_columns.emplace();
    for (const Json& name : json["only_columns"]) {
      if (!Column::Parse(name.get<std::string>()).Value(&only.emplace_back()).ok()) {
        return Unreadable("is damaged");
      }
    }
    std::ranges::sort(only);
  }
  for (const Json& column : json.value("columns", Json::array())) {
    const auto type = ParseType(column.at("type").get<std::string>());
    if (!type.ok()) return Unreadable("names an unknown type");
    record.columns[column.at("name")] = {
        *type, column.value("binary", false) ? Encoding::kJavaBytes : Encoding::kText};
  }
  record.stored_names = json.value("stored_names", record.stored_names);
  return record;
} catch (const Json::exception&) {
  return Unreadable("is damaged");
}

}  // namespace

std::string ExportRecord::ToText() const {
  Json json{{"version", kVersion}};
  if (!table.empty()) json.update({{"cluster", cluster}, {"table", table}, {"time", time}});
  if (newest) json["newest"] = *newest;
  if (!keys.start.empty()) json["start_key"] = Escape(keys.start);
  if (!keys.stop.empty()) json["stop_key"] = Escape(keys.stop);
  for (const std::string& family : families) json["families"].push_back(Escape(family));
  if (only_columns) {
    Json& names = json["only_columns"] = Json::array();
    for (const Column& column : *only_columns) names.push_back(column.Name());
  }
  if (!filter.empty()) json["filter"] = filter;
  if (lacks_cells) json["lacks_cells"] = true;
  json["time_zone"] = time_zone;
  for (const auto& [name, form] : columns) {
    Json column{{"name", name}, {"type", TypeName(*form.type)}};
    if (form.encoding == Encoding::kJavaBytes) column["binary"] = true;
    json["columns"].push_back(std::move(column));
  }
  if (!stored_names.empty()) json["stored_names"] = stored_names;
  std::string text;
  for (const char c : json.dump(-1, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace)) {
    // A space or a bar can only be inside a JSON string, so it is safe to escape.
    text += c == ' ' || c == '|' ? fmt::format("\\u{:04x}", static_cast<int>(c)) : std::string{c};
  }
  return text;
}

Result<std::vector<ExportRecord>> ExportRecord::Of(const arrow::Schema& schema) {
  std::vector<ExportRecord> records;
  const ExportRecords carried(schema);
  for (const std::string& text : carried.records()) {
    ARROW_ASSIGN_OR_RAISE(records.emplace_back(), Parse(text));
  }
  return records;
}

}  // namespace rowferry::wide
