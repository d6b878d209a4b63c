#include "connectors/elasticsearch/write/replacement.h"

#include "connectors/elasticsearch/conventions.h"
#include "connectors/elasticsearch/index_facts.h"
#include "connectors/elasticsearch/spelling.h"
#include "connectors/elasticsearch/write/definition.h"
#include "connectors/elasticsearch/write/targets.h"
#include "core/text.h"

namespace rowferry::elasticsearch {
namespace {

std::string PathOf(const std::string& index) { return '/' + PercentEncoded(index); }

}  // namespace

Result<std::unique_ptr<Replacement>> Replacement::Make(Client& client, const std::string& name) {
  ARROW_ASSIGN_OR_RAISE(const Reply reply,
                        client.Fetch({.path = PathOf(name) + "?flat_settings=true"}));
  if (reply.ErrorType() == "index_not_found_exception") return nullptr;
  ARROW_ASSIGN_OR_RAISE(const Json indices, reply.Parse("reading the index's definition"));
  if (!indices.contains(name) || indices[name].contains("data_stream")) {
    return UsageError(
               "--overwrite replaces one index, but {} is an alias or belongs to a data stream",
               Quoted(name))
        .Remedy("name an index, or leave out --overwrite");
  }
  return std::make_unique<Replacement>(client, name, indices[name]);
}

Replacement::Replacement(Client& client, std::string name, Json old)
    : client_(client),
      name_(std::move(name)),
      // A user's privileges often go by the start of a name, and other indices' templates by
      // NAME-*.
      staging_name_(fmt::format("{}_rowferry_{}", name_, RandomName())),
      old_(std::move(old)) {}

Status Replacement::KeepMappings(Json& mappings, bool is_derived) {
  const Json& old = Member(old_, {"mappings"});
  if (is_derived && Member(old, {"_meta", kMetaKey}).is_null()) {
    mappings.erase("_meta");
    GiveWay(mappings, old);
    return Status::OK();
  }
  ARROW_RETURN_NOT_OK(GiveWayToTemplates(client_, name_, mappings));
  if (is_derived) GiveWay(mappings, ChosenPart(old));
  return Status::OK();
}

Status Replacement::Start(Json definition, bool is_derived) {
  ARROW_RETURN_NOT_OK(KeepMappings(definition["mappings"], is_derived));
  const Json& old_settings = Member(old_, {"settings"});
  if (is_derived) definition["settings"].update(PortableSettings(old_settings));
  // The index stays in its cluster, so what ties it to that still holds.
  const std::vector<std::string> ties{"index.*_pipeline", "index.routing.allocation.*"};
  for (const auto& setting : old_settings.items()) {
    if (MatchesAny(ties, setting.key()) && !setting.key().contains("initial_recovery")) {
      definition["settings"][setting.key()] = setting.value();
    } else if (setting.key().starts_with("index.analysis.")) {
      // A template's mapping may name these.
      definition["settings"].emplace(setting.key(), setting.value());
    }
  }
  // A template may give the hidden index such an alias too, and only one index can be written to.
  for (const auto& alias : Member(old_, {"aliases"}).items()) {
    if (Member(alias.value(), {"is_write_index"}) != true) continue;
    (definition["aliases"][alias.key()] = alias.value())["is_write_index"] = false;
  }
  definition["settings"]["index.hidden"] = true;
  ARROW_ASSIGN_OR_RAISE(const Reply reply,
                        CreateIndex(client_, staging_name_, std::move(definition)));
  if (reply.ok() || reply.ErrorType() == "resource_already_exists_exception") return LeaveAliases();
  return reply.Refusal("creating the index " + Quoted(staging_name_));
}

// Through a template's aliases, readers would see the new rows beside the old ones.
Status Replacement::LeaveAliases() {
  const std::string path = PathOf(staging_name_) + "/_alias";
  ARROW_ASSIGN_OR_RAISE(const Reply reply, client_.Fetch({.path = path}));
  ARROW_ASSIGN_OR_RAISE(const Json indices, reply.Parse("reading the hidden index's aliases"));
  for (const auto& alias : Member(indices, {staging_name_, "aliases"}).items()) {
    ARROW_RETURN_NOT_OK(Call({.method = "DELETE", .path = path + PathOf(alias.key())},
                             "taking the hidden index out of an alias",
                             "aliases_not_found_exception"));
  }
  return Status::OK();
}

Status Replacement::Call(Request request, std::string_view doing, std::string_view harmless_error) {
  ARROW_ASSIGN_OR_RAISE(const Reply reply, client_.Fetch(std::move(request)));
  if (reply.repeated && !reply.ok() && reply.ErrorType() == harmless_error) return Status::OK();
  return reply.Parse(doing).status();
}

// Servers cannot rename an index, but a clone shares its files.
Status Replacement::Commit() {
  const std::string staging = PathOf(staging_name_);
  ARROW_RETURN_NOT_OK(Call(
      {.method = "PUT", .path = staging + "/_settings", .body = R"({"index.blocks.write":true})"},
      "closing the new index for writing"));
  Json clone{{"settings", {{"index.blocks.write", nullptr}}},
             {"aliases", Member(old_, {"aliases"})}};
  for (const char* key : {"index.hidden", "index.number_of_replicas", "index.auto_expand_replicas",
                          "index.lifecycle.name", "index.lifecycle.rollover_alias"}) {
    const Json& value = Member(old_, {"settings", key});
    if (!value.is_null() || key == std::string_view("index.hidden")) clone["settings"][key] = value;
  }
  ARROW_RETURN_NOT_OK(client_.context().CheckCancelled());
  has_touched_old_ = true;
  ARROW_RETURN_NOT_OK(Call({.method = "DELETE", .path = PathOf(name_)}, "deleting the old index",
                           "index_not_found_exception"));
  ARROW_RETURN_NOT_OK(
      Call({.method = "POST", .path = staging + "/_clone" + PathOf(name_), .body = Dump(clone)},
           "cloning the new index", "resource_already_exists_exception"));
  // The files are shared only once every shard has started, and a search fails until then.
  ARROW_RETURN_NOT_OK(Call({.method = "POST",
                            .path = PathOf(name_) + "/_search?allow_partial_search_results=false",
                            .body = R"({"size":0})"},
                           "waiting for the new index"));
  return Call({.method = "DELETE", .path = staging}, "deleting the hidden index",
              "index_not_found_exception");
}

std::string Replacement::Abort() {
  if (has_touched_old_) {
    return fmt::format("{} may be missing; all rows are in the hidden index {}", Quoted(name_),
                       Quoted(staging_name_));
  }
  const bool removed = client_.CleanUp(
      {.method = "DELETE", .path = PathOf(staging_name_) + "?ignore_unavailable=true"});
  return fmt::format("the index {} is unchanged", Quoted(name_)) +
         (removed ? "" : fmt::format("; delete the hidden index {}", Quoted(staging_name_)));
}

}  // namespace rowferry::elasticsearch
