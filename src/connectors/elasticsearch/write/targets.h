#pragma once

#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "connectors/elasticsearch/client/client.h"

namespace rowferry::elasticsearch {

/// An index, alias or data stream that rows go to.
struct Target {
  std::string name;
  bool is_data_stream = false;
  Json mappings;  ///< Null if they are not known.
};

/// Looks up each target once, and creates it if it is missing. Any thread may use it.
class Targets {
 public:
  /// `definition` is the body that creates an index, or null if none may be created.
  Targets(Client& client, Json definition, Context& context)
      : client_(client), definition_(std::move(definition)), context_(context) {}

  /// The result lasts as long as this object.
  Result<const Target*> Find(const std::string& name);

 private:
  Result<Reply> FetchMappings(const std::string& name);
  Status Create(const std::string& name);

  Client& client_;
  Json definition_;
  Context& context_;
  std::mutex mutex_;
  std::map<std::string, Target> known_;
};

/// Lets the index templates for `name` outrank `mappings`, which would otherwise overrule them.
Status GiveWayToTemplates(Client& client, const std::string& name, Json& mappings);

/// PUT of a new index. The reply may be a refusal.
Result<Reply> CreateIndex(Client& client, const std::string& name, Json definition);

}  // namespace rowferry::elasticsearch
