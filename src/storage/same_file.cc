#include "storage/same_file.h"

#include <filesystem>

namespace rowferry {

bool IsSameFile(const std::string& first, const std::string& second) {
  std::error_code unresolved;
  const auto resolve = [&unresolved](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, unresolved),
                                             unresolved);
  };
  return resolve(first) == resolve(second) && !unresolved;
}

}  // namespace rowferry
