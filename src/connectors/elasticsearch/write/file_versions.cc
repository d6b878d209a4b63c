#include "connectors/elasticsearch/write/file_versions.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "connectors/elasticsearch/common/json.h"
#include "connectors/elasticsearch/common/text.h"

namespace rowferry::elasticsearch {
namespace {

constexpr const char* kFilesKey = "files";
constexpr size_t kDigestLetters = 16;
// Every node holds every mapping in memory, so the oldest records are dropped beyond this number.
constexpr int64_t kMaxRecords = 10'000;

std::string FullPath(const std::string& location) {
  if (location.contains("://")) return location;
  std::error_code error;
  const std::filesystem::path path = std::filesystem::canonical(location, error);
  return error ? location : path.string();
}

std::string ShortDigest(std::string_view text) {
  std::string digest;
  for (const char byte : Sha256(text).substr(0, kDigestLetters / 2)) {
    digest += fmt::format("{:02x}", static_cast<uint8_t>(byte));
  }
  return digest;
}

std::set<std::string> Records(const Json& mappings) {
  std::set<std::string> records;
  for (const Json& record : Member(mappings, {"_meta", kMetaKey, kFilesKey})) {
    records.insert(TextOf(record, {}));
  }
  return records;
}

}  // namespace

std::vector<FileVersion> FileVersion::Of(const IdSeeds& seeds) {
  std::vector<FileVersion> files;
  files.reserve(seeds.by_location.size());
  for (const auto& [location, seed] : seeds.by_location) {
    // A seed starts with the digest of the content.
    files.push_back({location, fmt::format("{}:{}:{}", ShortDigest(FullPath(location)),
                                           seed.substr(0, kDigestLetters),
                                           ShortDigest(location.substr(location.rfind('/') + 1)))});
  }
  return files;
}

const FileVersion* FindChangedFile(const Json& mappings, std::span<const FileVersion> files) {
  const std::set<std::string> records = Records(mappings);
  const auto found = std::ranges::find_if(files, [&](const FileVersion& file) {
    const std::string path = file.record.substr(0, kDigestLetters);
    const auto first = records.lower_bound(path);
    return first != records.end() && first->starts_with(path) && !records.contains(file.record);
  });
  return found == files.end() ? nullptr : &*found;
}

const FileVersion* FindRecordedFile(const Json& mappings, std::span<const FileVersion> files) {
  const std::set<std::string> records = Records(mappings);
  const auto found = std::ranges::find_if(
      files, [&](const FileVersion& file) { return records.contains(file.record); });
  return found == files.end() ? nullptr : &*found;
}

bool RecordsFiles(const Json& mappings) { return !Records(mappings).empty(); }

bool RecordsNamesake(const Json& mappings, const FileVersion& file) {
  const std::string content = file.record.substr(kDigestLetters, kDigestLetters + 2);
  const std::string name = file.record.substr(file.record.rfind(':'));
  const std::set<std::string> records = Records(mappings);
  return std::ranges::any_of(records, [&](const auto& each) { return each.ends_with(name); }) &&
         std::ranges::none_of(records, [&](const auto& each) { return each.contains(content); });
}

void TakeBackFiles(std::span<const FileVersion> files, const Json& before, Json& mappings) {
  if (!Member(mappings, {"_meta", kMetaKey, kFilesKey}).is_array()) return;
  const std::set<std::string> earlier = Records(before);
  std::set<std::string> added;
  for (const FileVersion& file : files) {
    if (!earlier.contains(file.record)) added.insert(file.record);
  }
  std::erase_if(mappings["_meta"][kMetaKey][kFilesKey].get_ref<Json::array_t&>(),
                [&](const Json& record) { return added.contains(TextOf(record, {})); });
}

void RecordFiles(std::span<const FileVersion> files, Json& mappings) {
  if (files.empty()) return;
  const std::set<std::string> known = Records(mappings);
  Json& own = mappings["_meta"][kMetaKey];
  if (!own.is_object()) own = Json::object();
  Json& records = own[kFilesKey];
  if (!records.is_array()) records = Json::array();
  for (const FileVersion& file : files) {
    if (!known.contains(file.record)) records.push_back(file.record);
  }
  if (std::ssize(records) > kMaxRecords) {
    records.erase(records.begin(), records.end() - kMaxRecords);
  }
}

void ForgetFiles(Json& mappings) {
  if (Member(mappings, {"_meta", kMetaKey}).contains(kFilesKey)) {
    mappings["_meta"][kMetaKey].erase(kFilesKey);
  }
}

}  // namespace rowferry::elasticsearch
