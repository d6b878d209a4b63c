#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/options.h"

namespace pugi {
class xml_node;  // NOLINT(readability-identifier-naming): pugixml names it.
}

namespace rowferry::hbase {

inline constexpr Option kConf{
    .name = "conf",
    .type = OptionType::kRepeated,
    .value_name = "FILE",
    .help =
        "Read configuration keys from a file such as hbase-site.xml, or from a folder of them."};

/// The keys of Hadoop's site files.
class Configuration {
 public:
  /// Layers the folder HBASE_CONF_DIR, then kConf, then kDefine.
  static Result<Configuration> Load(const Options& options);

  void Set(const std::string& key, std::string value) { entries_[key].value = std::move(value); }

  /// Trimmed, and with ${key} and ${env.NAME} replaced. An empty value counts as none.
  [[nodiscard]] std::string Text(std::string_view key, std::string_view fallback = "") const;
  [[nodiscard]] Result<int64_t> Integer(std::string_view key, int64_t fallback) const;
  [[nodiscard]] Result<bool> Flag(std::string_view key, bool fallback) const;

  /// A line "key -> value" for each key, with secrets hidden.
  [[nodiscard]] std::string Dump() const;

 private:
  struct Entry {
    std::string value;
    bool is_final = false;  ///< No later file changes it.
  };

  Status AddFolder(const std::string& folder);
  Status AddFile(const std::string& path, int depth);
  Status AddElements(const pugi::xml_node& parent, const std::string& path, int depth);
  [[nodiscard]] std::optional<std::string> Variable(const std::string& name) const;

  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace rowferry::hbase
