#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/error.h"

namespace rowferry {

/// Packs the fields of a plan, split or receipt for another process of the same build.
class WireWriter {
 public:
  WireWriter& Integer(int64_t value);
  WireWriter& Text(std::string_view bytes);
  std::string Finish() { return std::move(bytes_); }

 private:
  std::string bytes_;
};

/// Unpacks fields in the order they were written. Past the end it yields 0 and "", and Finish
/// fails.
class WireReader {
 public:
  explicit WireReader(std::string_view bytes) : rest_(bytes) {}

  int64_t Integer();
  /// An integer that counts the fields after it, and so cannot pass the number of bytes left.
  size_t Count();
  std::string Text();
  [[nodiscard]] Status Finish() const;

 private:
  std::string_view rest_;
  bool overrun_ = false;
};

}  // namespace rowferry
