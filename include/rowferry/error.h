#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace rowferry {

/// what() has all parts in one text. A part that does not apply is empty, or 0.
struct Error : std::runtime_error {
  explicit Error(const std::string& message) : std::runtime_error(message), cause(message) {}

  std::string kind = "usage";  ///< Or "data", "io" or "cancelled".
  std::string cause;
  std::string remedy;
  std::string output;  ///< What became of the destination.
  std::string location;
  std::string sheet;
  std::string cell;
  int64_t row = 0;  ///< Counted from 1; the line of a text file.
  std::string key;
  std::string column;
};

}  // namespace rowferry
