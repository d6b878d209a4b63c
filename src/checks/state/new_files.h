#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "checks/state/state_file.h"
#include "storage/base/input_file.h"

namespace rowferry::checks {

/// What to do with a file that was copied before with other content.
enum class ChangedFiles : uint8_t { kFail, kSkip, kCopy };

/// Returns a location as the state file in `state_folder` stores it. A local path is relative to
/// that folder, so it stays valid in any working folder, and when both are moved together.
std::string PathFromState(const std::string& location, const std::string& state_folder);

/// Separates new files from those that were already copied.
class NewFiles {
 public:
  /// The object adds to `copied` any new names and versions under which it finds those files.
  NewFiles(std::vector<CopiedFile>& copied, std::string state_folder, ChangedFiles changed,
           Context& context);

  /// Removes the copied files from `files`. A repeated call gives the same answer for a file.
  Status Select(InputFiles& files);

  /// The records of the files that Select has left, by InputFile::path.
  [[nodiscard]] const std::map<std::string, CopiedFile>& selected() const { return selected_; }

 private:
  Result<CopiedFile> Describe(const InputFile& file);
  Status Classify(const std::string& path, CopiedFile file);
  static Error ChangedError(const std::string& path, const CopiedFile& file,
                            const CopiedFile& earlier);

  struct Known {
    CopiedFile file;
    /// The file's position in `copied_`. A file that this run has selected has none.
    std::optional<size_t> position;
  };

  std::vector<CopiedFile>& copied_;
  std::string state_folder_;
  ChangedFiles changed_;
  Context& context_;
  std::map<std::string, std::vector<Known>> by_name_;
  std::map<std::string, std::string> by_content_;  ///< The first path that had each digest.
  std::set<std::string> present_;  ///< The CopiedFile::path of each file of this run.
  /// The archive, or "", and the digest of each file of this run.
  std::set<std::pair<std::string, std::string>> contents_;
  std::map<std::string, CopiedFile> selected_;
};

}  // namespace rowferry::checks
