#include "connectors/elasticsearch/write/targets.h"

#include "connectors/elasticsearch/spelling.h"
#include "connectors/elasticsearch/write/definition.h"
#include "core/text.h"

namespace rowferry::elasticsearch {
namespace {

void ReplaceUnsignedLongs(Json& mapping) {
  if (TextOf(mapping, {"type"}) == "unsigned_long") mapping = {{"type", "keyword"}};
  if (!mapping.contains("properties")) return;
  for (Json& property : mapping["properties"]) ReplaceUnsignedLongs(property);
}

/// Of the templates that apply to a new index, the weakest first. None if the user may not see
/// them.
Result<std::vector<Json>> TemplateMappings(Client& client, const std::string& name) {
  std::vector<Json> mappings;
  ARROW_ASSIGN_OR_RAISE(
      const Reply simulated,
      client.Fetch(
          {.method = "POST", .path = "/_index_template/_simulate_index/" + PercentEncoded(name)}));
  const Json composed = ParseJson(simulated.body).value_or(Json());
  if (composed.contains("template")) {
    mappings.push_back(Member(composed, {"template", "mappings"}));
    return mappings;
  }
  // The older kind counts only where none of the newer kind applies.
  ARROW_ASSIGN_OR_RAISE(const Reply listed, client.Fetch({.path = "/_template"}));
  std::multimap<int64_t, Json> by_order;
  for (const Json& each : ParseJson(listed.body).value_or(Json())) {
    std::vector<std::string> patterns;
    for (const Json& pattern : Member(each, {"index_patterns"}))
      patterns.push_back(TextOf(pattern, {}));
    if (!MatchesAny(patterns, name)) continue;
    by_order.emplace(IntegerOf(each, {"order"}).value_or(0), Member(each, {"mappings"}));
  }
  for (const auto& [order, each] : by_order) mappings.push_back(each);
  return mappings;
}

}  // namespace

Status GiveWayToTemplates(Client& client, const std::string& name, Json& mappings) {
  ARROW_ASSIGN_OR_RAISE(const std::vector<Json> templates, TemplateMappings(client, name));
  for (const Json& theirs : templates) GiveWay(mappings, theirs);
  return Status::OK();
}

Result<Reply> CreateIndex(Client& client, const std::string& name, Json definition) {
  const auto put = [&] {
    return client.Fetch(
        {.method = "PUT", .path = '/' + PercentEncoded(name), .body = Dump(definition)});
  };
  ARROW_ASSIGN_OR_RAISE(Reply reply, put());
  if (reply.status != 400 || !reply.body.contains("[unsigned_long]")) return reply;
  ReplaceUnsignedLongs(definition["mappings"]);
  return put();
}

Result<const Target*> Targets::Find(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = known_.find(name); found != known_.end()) return &found->second;
  ARROW_ASSIGN_OR_RAISE(Reply reply, FetchMappings(name));
  if (reply.ErrorType() == "index_not_found_exception") {
    ARROW_RETURN_NOT_OK(Create(name));
    ARROW_ASSIGN_OR_RAISE(reply, FetchMappings(name));
  }
  Target target{.name = name};
  if (reply.status == 403) {
    context_.Say(Severity::kWarning,
                 "the user may not read the mapping, so no index is created and dates are written "
                 "as ISO 8601");
  } else {
    ARROW_ASSIGN_OR_RAISE(const Json indices, reply.Parse("reading the mapping"));
    if (indices.empty() || !indices.back().contains("mappings"))
      return StrangeReply("reading the mapping");
    // The last index by name is the newest of a series.
    target.mappings = Member(indices.back(), {"mappings"});
    target.is_data_stream =
        target.mappings.contains("_data_stream_timestamp") && !indices.contains(name);
  }
  return &(known_[name] = std::move(target));
}

Result<Reply> Targets::FetchMappings(const std::string& name) {
  return client_.Fetch({.path = '/' + PercentEncoded(name) + "/_mapping"});
}

Status Targets::Create(const std::string& name) {
  if (definition_.is_null())
    return IoError("there is no index, alias or data stream {}", Quoted(name));
  Json definition = definition_;
  ARROW_RETURN_NOT_OK(GiveWayToTemplates(client_, name, definition["mappings"]));

  ARROW_ASSIGN_OR_RAISE(Reply reply, CreateIndex(client_, name, std::move(definition)));
  if (reply.status == 400 && reply.body.contains("creates data streams only")) {
    ARROW_ASSIGN_OR_RAISE(
        reply, client_.Fetch({.method = "PUT", .path = "/_data_stream/" + PercentEncoded(name)}));
  }
  if (reply.ok() || reply.ErrorType() == "resource_already_exists_exception") return Status::OK();
  return reply.Refusal("creating the index " + Quoted(name))
      .Remedy(reply.status == 400
                  ? "change a column's name with --rename, or create the index first"
                  : "");
}

}  // namespace rowferry::elasticsearch
