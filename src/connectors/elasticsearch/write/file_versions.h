#pragma once

#include <span>
#include <string>
#include <vector>

#include "connectors/elasticsearch/common/json.h"
#include "connectors/elasticsearch/write/row_ids.h"

// Without a key, ids come from a file's content, so a changed file would add all its rows again. An
// index therefore records in its _meta which versions of which files it was given.

namespace rowferry::elasticsearch {

struct FileVersion {
  /// Returns the version of each file that the ids are made from.
  static std::vector<FileVersion> Of(const IdSeeds& seeds);

  std::string location;
  std::string record;  ///< Digests of the file's full path, content and name, joined by colons.
};

/// Returns the first of `files` for which `mappings` records only other versions, or null.
const FileVersion* FindChangedFile(const Json& mappings, std::span<const FileVersion> files);
/// Returns the first of `files` that `mappings` records in the same version, or null.
const FileVersion* FindRecordedFile(const Json& mappings, std::span<const FileVersion> files);
bool RecordsFiles(const Json& mappings);
/// Whether `mappings` records other content under the name of `file`, and nothing of `file` itself.
bool RecordsNamesake(const Json& mappings, const FileVersion& file);

void RecordFiles(std::span<const FileVersion> files, Json& mappings);
void ForgetFiles(Json& mappings);
/// Removes from `mappings` the records of `files` that `before` lacks.
void TakeBackFiles(std::span<const FileVersion> files, const Json& before, Json& mappings);

}  // namespace rowferry::elasticsearch
