#include "connectors/elasticsearch/write/targets.h"

#include <algorithm>
#include <set>

#include "connectors/elasticsearch/client/index_facts.h"
#include "connectors/elasticsearch/common/json.h"
#include "connectors/elasticsearch/common/text.h"
#include "connectors/elasticsearch/write/definition.h"
#include "connectors/elasticsearch/write/index_swap.h"
#include "core/text.h"

namespace rowferry::elasticsearch {
namespace {

constexpr std::string_view kReadingMapping = "reading the mapping";

void ReplaceUnsignedLongs(Json& mapping) {
  if (TextOf(mapping, {"type"}) == "unsigned_long") mapping = {{"type", "keyword"}};
  if (!mapping.contains("properties")) return;
  for (Json& property : mapping["properties"]) ReplaceUnsignedLongs(property);
}

/// Sends `body`, and again without unsigned_long if the server lacks that type.
Result<Reply> PutMappings(Client& client, const std::string& path, Json& body, Json& mappings) {
  const auto put = [&] {
    return client.Fetch({.method = "PUT", .path = path, .body = Dump(body)});
  };
  ARROW_ASSIGN_OR_RAISE(Reply reply, put());
  if (reply.status != 400 || !reply.body.contains("[unsigned_long]")) return reply;
  ReplaceUnsignedLongs(mappings);
  return put();
}

/// Adds each word of the reasons of an error, and of those that it holds.
void AddReasonWords(const Json& error, std::set<std::string>& words) {
  if (!error.is_structured()) return;
  for (const Json& part : error) AddReasonWords(part, words);
  std::string reason = TextOf(error, {"reason"});
  // A cluster in several zones wants a copy of each shard in every zone, and names no setting.
  if (reason.contains("multiple of total awareness attributes")) {
    words.insert({"index.number_of_replicas", "index.auto_expand_replicas"});
  }
  // The server goes on to suggest other settings.
  reason.resize(std::min(reason.find("did you mean"), reason.size()));
  std::ranges::replace_if(
      reason, [](char c) { return std::string_view("[],;:=").contains(c); }, ' ');
  for (std::string& word : SplitText(reason, ' ')) words.insert(std::move(word));
}

/// Returns those of `settings` that a refusal names.
std::vector<std::string> RefusedSettings(const Reply& reply, const Json& settings) {
  std::set<std::string> words;
  if (reply.status == 400) AddReasonWords(ParseJson(reply.body).value_or(Json()), words);
  std::vector<std::string> names;
  for (const auto& setting : settings.items()) {
    if (words.contains(setting.key())) names.push_back(setting.key());
  }
  return names;
}

bool HoldsFractions(const Json& mapping) {
  const std::string type = TextOf(mapping, {"type"});
  return type == "double" || type.ends_with("float") ||
         std::ranges::any_of(Member(mapping, {"properties"}), HoldsFractions);
}

void ExemptCopiedFields(const Json& copied, Json& mapping) {
  if (!mapping.contains("properties")) {
    if (mapping.is_object() && mapping == copied) mapping.erase("type");
    return;
  }
  for (const auto& field : mapping["properties"].items()) {
    ExemptCopiedFields(Member(copied, {"properties", field.key()}), field.value());
  }
}

/// One stray word among numbers makes a column text. An index that was created from it keeps that
/// type after the source is corrected.
void WarnOfNumbersAsKeywords(const Json& ours, const Json& theirs, Context& context) {
  for (const auto& field : Member(ours, {"properties"}).items()) {
    const std::string type = TextOf(field.value(), {"type"});
    if ((type != "long" && type != "double") ||
        TextOf(theirs, {"properties", field.key(), "type"}) != "keyword")
      continue;
    context.Say(Severity::kWarning,
                fmt::format("column {} holds numbers, but the index maps it as a keyword, which "
                            "compares as text; --overwrite makes a new mapping",
                            Quoted(field.key())));
  }
}

bool KeepsSource(const Json& mappings, const Json& settings) {
  std::string mode = TextOf(mappings, {"_source", "mode"});
  if (mode.empty()) mode = TextOf(settings, {"index.mapping.source.mode"});
  if (!mode.empty()) return ToLower(mode) != "synthetic";
  const std::string index_mode = TextOf(settings, {"index.mode"});
  return index_mode != "logsdb" && index_mode != "time_series" &&
         TextOf(settings, {"index.derived_source.enabled"}) != "true";
}

}  // namespace

Result<Reply> CreateIndex(Client& client, const std::string& name, Json definition,
                          const GivenMapping& given, Context& context) {
  std::vector<std::string> left_out;
  while (true) {
    ARROW_ASSIGN_OR_RAISE(Reply reply,
                          PutMappings(client, PathOf(name), definition, definition["mappings"]));
    std::vector<std::string> refused = RefusedSettings(reply, Member(definition, {"settings"}));
    std::erase_if(refused, [&](const std::string& key) { return given.settings().contains(key); });
    for (const std::string& key : refused) definition["settings"].erase(key);
    left_out.insert(left_out.end(), refused.begin(), refused.end());
    if (!refused.empty()) continue;
    if (reply.ok() && !left_out.empty()) {
      context.Say(Severity::kWarning,
                  "settings that the server does not take are left out: " + QuotedList(left_out));
    }
    return reply;
  }
}

Error NotCreated(const Reply& reply, const std::string& name, bool is_derived,
                 const GivenMapping& given) {
  Error error = reply.Refusal("creating the index " + Quoted(name));
  if (reply.status != 400) return error;
  if (given.has_file()) return std::move(error).Remedy("check the file of --out-mapping");
  if (is_derived && ToLower(reply.body).contains("object")) {
    return std::move(error).Remedy(
        "a dot in a name stands for an object, so \"Qty\" clashes with \"Qty. sent\"; take the dot "
        "out with --rename");
  }
  return std::move(error).Remedy(
      is_derived ? "change a column's name with --rename, or create the index first"
                 : "overrule that part of the source's mapping with --out-mapping FILE");
}

Result<const Target*> Targets::Find(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = known_.find(name); found != known_.end()) return &found->second;
  ARROW_ASSIGN_OR_RAISE(Reply reply, FetchMappings(name));
  Target target{.name = name};
  if (reply.ErrorType() == "index_not_found_exception") {
    ARROW_ASSIGN_OR_RAISE(target.is_new, Create(name));
    ARROW_ASSIGN_OR_RAISE(reply, FetchMappings(name));
  }
  if (reply.status == 403) {
    // What the user asked of the mapping could be neither done nor checked.
    if (!policy_.given.empty()) return reply.Refusal(kReadingMapping);
    context_.Say(Severity::kWarning,
                 "the user may not read the mapping, so no index is created, dates are written as "
                 "ISO 8601, and values and files are not checked against the index");
    return &(known_[name] = std::move(target));
  }
  ARROW_ASSIGN_OR_RAISE(const Json indices, reply.Parse(kReadingMapping));
  if (indices.empty() || !indices.back().contains("mappings")) return StrangeReply(kReadingMapping);
  ARROW_ASSIGN_OR_RAISE(const std::string index, FindWriteIndex(name, indices));
  target.is_new |= policy_.is_staged;
  target.mappings = Member(indices, {index, "mappings"});
  target.is_data_stream =
      target.mappings.contains("_data_stream_timestamp") && !indices.contains(name);
  // A user's privileges may cover only the name that was given.
  const std::string& reachable = indices.size() == 1 ? name : index;
  ARROW_ASSIGN_OR_RAISE(const Json all_settings, FetchSettings(client_, PathOf(reachable)));
  const Json& settings = Member(all_settings, {index, "settings"});
  target.keeps_source = KeepsSource(target.mappings, settings);
  target.is_time_series = IsTimeSeries(settings);
  if (target.is_time_series && policy_.adds_rows) {
    context_.Say(Severity::kNote,
                 "the index is a time series, so the server makes each id from the dimensions and "
                 "the time");
  }
  // In an index that someone else has defined, a keyword is a choice.
  if (policy_.is_derived && policy_.given.empty() && !target.is_new &&
      Member(target.mappings, {"_meta"}).contains(kMetaKey)) {
    WarnOfNumbersAsKeywords(Member(policy_.definition, {"mappings"}), target.mappings, context_);
  }
  ARROW_ASSIGN_OR_RAISE(const bool keeps_records, CheckFiles(target, indices, index));
  if (!policy_.given.empty()) {
    Json extended = target.mappings;
    extended.merge_patch(FieldsToAdd(target.mappings));
    ARROW_RETURN_NOT_OK(policy_.given.CheckHeldBy(extended));
    if (!target.is_new) policy_.given.WarnOfOtherSettings(settings, context_);
  }
  if (!policy_.files.empty()) before_records_[reachable] = target.is_new ? Json() : target.mappings;
  ARROW_RETURN_NOT_OK(Extend(reachable, keeps_records, target.mappings));
  if (!policy_.is_derived) {
    ExemptCopiedFields(Member(policy_.definition, {"mappings"}), target.mappings);
  }
  return &(known_[name] = std::move(target));
}

void Targets::TakeBackRecords() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [index, before] : before_records_) {
    const std::string path = PathOf(index) + "/_mapping";
    const std::optional<Reply> reply = client_.AwaitOutcome(*client_.Send({.path = path}));
    const Json indices = reply && reply->ok() ? ParseJson(reply->body).value_or(Json()) : Json();
    if (indices.empty()) continue;
    const Json& meta = Member(indices.back(), {"mappings", "_meta"});
    Json update{{"_meta", meta}};
    TakeBackFiles(policy_.files, before, update);
    if (update["_meta"] == meta) continue;
    client_.CleanUp({.method = "PUT", .path = path, .body = Dump(update)});
  }
}

Result<Reply> Targets::FetchMappings(const std::string& name) {
  return client_.Fetch({.path = PathOf(name) + "/_mapping"});
}

Result<std::string> Targets::FindWriteIndex(const std::string& name, const Json& indices) {
  if (indices.size() > 1) {
    ARROW_ASSIGN_OR_RAISE(const Reply reply, client_.Fetch({.path = "/_alias" + PathOf(name)}));
    const Json members = ParseJson(reply.body).value_or(Json());
    for (const auto& index : indices.items()) {
      if (Member(members, {index.key(), "aliases", name, "is_write_index"}) == true) {
        return index.key();
      }
    }
  }
  // The last index by name is the newest of a series.
  return std::prev(indices.end()).key();
}

Result<bool> Targets::Create(const std::string& name) {
  // The name is also missing while an --overwrite is unfinished. Its rows must not be orphaned.
  ARROW_RETURN_NOT_OK(
      IndexSwap(client_, name, policy_.snapshot_retries, context_).FinishInterrupted());
  if (!policy_.creates) {
    ARROW_ASSIGN_OR_RAISE(const Reply reply, FetchMappings(name));
    if (reply.ok()) return false;
    return IoError("there is no index, alias or data stream {}", Quoted(name));
  }
  Json definition = policy_.definition;
  ARROW_RETURN_NOT_OK(GiveWayToTemplates(client_, name, definition["mappings"]));
  policy_.given.ApplyTo(definition);
  RecordFiles(policy_.files, definition["mappings"]);

  ARROW_ASSIGN_OR_RAISE(Reply reply,
                        CreateIndex(client_, name, std::move(definition), policy_.given, context_));
  if (reply.status == 400 && reply.body.contains("creates data streams only")) {
    ARROW_ASSIGN_OR_RAISE(reply,
                          client_.Fetch({.method = "PUT", .path = "/_data_stream" + PathOf(name)}));
  }
  if (reply.ok() || reply.ErrorType() == "resource_already_exists_exception") return reply.ok();
  return NotCreated(reply, name, policy_.is_derived, policy_.given);
}

Result<bool> Targets::CheckFiles(const Target& target, const Json& indices,
                                 const std::string& index) {
  // The ids of a time series do not depend on the file.
  if (policy_.appends || target.is_time_series) return true;
  if (!policy_.files.empty() && !target.is_new && !target.is_data_stream && indices.size() == 1 &&
      !RecordsFiles(target.mappings) && CountDocuments(client_, target.name).value_or(0) > 0) {
    context_.Say(Severity::kWarning,
                 "without --key these rows replace none of the documents that the index holds, and "
                 "are added beside them, which --append confirms");
  }
  for (const auto& each : indices.items()) {
    const Json& mappings = Member(each.value(), {"mappings"});
    const FileVersion* const changed = FindChangedFile(mappings, policy_.files);
    // An id is known only within one index, so after a rollover even the same file is added again.
    const FileVersion* const file =
        changed != nullptr || (each.key() == index && !policy_.has_server_ids)
            ? changed
            : FindRecordedFile(mappings, policy_.files);
    // Files in folders often share a name, so only a load of a single file gets the warning.
    if (file == nullptr && policy_.files.size() == 1 &&
        RecordsNamesake(mappings, policy_.files.front())) {
      context_.Say(
          Severity::kWarning,
          fmt::format("the index holds the rows of a file that is named like {} but lies "
                      "elsewhere; these rows are added beside them, which --append confirms",
                      Quoted(policy_.files.front().location)));
    }
    // An index that this run created has the records of this run.
    if (file == nullptr || target.is_new) continue;
    if (CountDocuments(client_, target.name) == 0) return false;
    return DataError("the index {} holds the rows of {}{}, and this load would add them again",
                     Quoted(each.key()), changed != nullptr ? "another version of " : "",
                     Quoted(file->location))
        .Remedy(indices.contains(target.name) && !target.is_data_stream
                    ? "pass --append to add them beside the earlier ones, or --overwrite to delete "
                      "all that the index holds, the rows of other files too"
                    : "delete the earlier rows, and pass --append");
  }
  return true;
}

Json Targets::FieldsToAdd(const Json& mappings) const {
  if (!policy_.adds_fields) return Json::object();
  Json ours = policy_.definition;
  policy_.given.ApplyTo(ours);
  return MissingFields(ours["mappings"], mappings);
}

Status Targets::Extend(const std::string& index, bool keeps_records, Json& mappings) {
  // _meta is replaced whole, so a load that runs beside this one can undo the change.
  constexpr int kMaxAttempts = 3;
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    const Json& ours = Member(policy_.definition, {"mappings"});
    Json update = FieldsToAdd(mappings);
    const Json added = Member(update, {"properties"});
    Json changed = Json::object();
    if (mappings.contains("_meta")) changed["_meta"] = mappings["_meta"];
    if (!std::exchange(keeps_records, true)) ForgetFiles(changed);
    RecordFiles(policy_.files, changed);
    AddColumnHints(ours, added, changed);
    if (Member(changed, {"_meta"}) != Member(mappings, {"_meta"})) update.update(changed);
    if (update.empty()) break;

    ARROW_ASSIGN_OR_RAISE(const Reply reply,
                          PutMappings(client_, PathOf(index) + "/_mapping", update, update));
    if (!reply.ok()) {
      Error refusal = reply.Refusal(added.empty() ? "recording the files in the mapping"
                                                  : "adding the new columns to the mapping");
      // The server would map a fraction as a 32-bit float, or as a whole number.
      if (HoldsFractions(update) || (!added.empty() && !policy_.given.empty())) {
        return std::move(refusal).Remedy(
            "add the fields to the mapping first, or leave them out with --skip-columns");
      }
      context_.Say(Severity::kWarning,
                   (added.empty() ? "a later load of a changed file will not be refused: "
                                  : "the server maps the new columns by their values: ") +
                       refusal.cause);
      break;
    }
    ARROW_ASSIGN_OR_RAISE(const Reply fetched, FetchMappings(index));
    ARROW_ASSIGN_OR_RAISE(const Json indices, fetched.Parse(kReadingMapping));
    if (indices.empty()) return StrangeReply(kReadingMapping);
    mappings = Member(indices.back(), {"mappings"});
  }
  return Status::OK();
}

}  // namespace rowferry::elasticsearch
