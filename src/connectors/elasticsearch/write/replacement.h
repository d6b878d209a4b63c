#pragma once

#include <memory>
#include <nlohmann/json.hpp>
#include <string>

#include "connectors/elasticsearch/client/client.h"

namespace rowferry::elasticsearch {

/// Implements --overwrite. Rows go to a hidden index, which takes the old one's place only when it
/// is complete.
class Replacement {
 public:
  /// Null if there is no index to replace. Changes nothing.
  static Result<std::unique_ptr<Replacement>> Make(Client& client, const std::string& name);

  Replacement(Client& client, std::string name, Json old);

  /// Creates the hidden index. A mapping that the user made outranks a derived `definition`.
  Status Start(Json definition, bool is_derived);
  [[nodiscard]] const std::string& staging_name() const { return staging_name_; }
  Status Commit();
  /// Returns what became of the index.
  std::string Abort();

 private:
  Status KeepMappings(Json& mappings, bool is_derived);
  Status LeaveAliases();
  Status Call(Request request, std::string_view doing, std::string_view harmless_error = "");

  Client& client_;
  std::string name_;
  std::string staging_name_;
  Json old_;
  bool has_touched_old_ = false;
};

}  // namespace rowferry::elasticsearch
