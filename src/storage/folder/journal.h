#pragma once

#include <string>
#include <vector>

#include "core/error.h"

namespace rowferry {

/// Changes to folders that can be taken back.
class Journal {
 public:
  /// Creates `folder` and those above it, as far as they are missing.
  Status MakeFolder(const std::string& folder);
  /// False if `to` exists.
  Result<bool> Move(const std::string& from, const std::string& to);
  /// Returns whether all is as it was.
  bool Undo();

 private:
  struct Step {
    std::string from;  ///< Empty for a new folder.
    std::string to;
  };

  std::vector<Step> steps_;
};

/// Deletes a folder of ours with all that it holds, as far as it can.
void RemoveTree(const std::string& folder);

}  // namespace rowferry
