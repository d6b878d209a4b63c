#include "connectors/elasticsearch/index_facts.h"

#include <nlohmann/json.hpp>

#include "connectors/elasticsearch/spelling.h"

namespace rowferry::elasticsearch {

Json PortableSettings(const Json& flat_settings) {
  static const std::vector<std::string> left_out{
      "index.uuid",          "index.creation_date*",   "index.provided_name",
      "index.version.*",     "index.history.*",        "index.resize.*",
      "index.shrink.*",      "index.routing.*",        "index.blocks.*",
      "index.hidden",        "index.frozen",           "index.verified*",
      "index.lifecycle.*",   "index.plugins.*",        "index.opendistro.*",
      "index.store.*",       "index.remote_store.*",   "index.replication.type",
      "index.time_series.*", "index.search.throttled", "index.*_pipeline",
      "index.downsample.*",  "index.xpack.*"};
  Json kept = Json::object();
  for (const auto& setting : flat_settings.items()) {
    if (!MatchesAny(left_out, setting.key())) kept[setting.key()] = setting.value();
  }
  return kept;
}

Result<Json> FetchSettings(Client& client, const std::string& index_path) {
  ARROW_ASSIGN_OR_RAISE(const Reply reply,
                        client.Fetch({.path = index_path + "/_settings?flat_settings=true"}));
  return reply.ok() ? reply.Parse("reading the settings") : Json::object();
}

}  // namespace rowferry::elasticsearch
