#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/elasticsearch/options.h"
#include "core/context.h"

namespace rowferry::elasticsearch {

/// The es.* and opensearch.* keys of ES-Hadoop that a run was given with -D. Keys are named here
/// without their prefix. Values may be secret, so no message shows one.
class HadoopKeys {
 public:
  /// Fails on a key that is unknown or not honoured, and on a value of the wrong form.
  static Result<HadoopKeys> Parse(Context& context);

  /// Sets each option that has a key and was not itself given.
  [[nodiscard]] Result<Options> Translate(Options options, const AccessOptions& access) const;

  // For the keys that have no option.

  [[nodiscard]] bool Has(std::string_view key) const { return values_.contains(key); }
  [[nodiscard]] std::string Text(std::string_view key) const;
  [[nodiscard]] bool Flag(std::string_view key, bool otherwise = false) const;
  [[nodiscard]] int64_t Integer(std::string_view key, int64_t otherwise) const;
  [[nodiscard]] std::vector<std::string> List(std::string_view key) const;
  /// Of net.http.header.NAME, as "NAME: value".
  [[nodiscard]] std::vector<std::string> Headers() const;

 private:
  [[nodiscard]] std::string ProxyUrl() const;

  std::map<std::string, std::string, std::less<>> values_;
};

}  // namespace rowferry::elasticsearch
