#pragma once

#include <cstdint>
#include <string_view>

namespace rowferry::biff {

struct Function {
  static constexpr int kVaries = -1;

  uint16_t id = 0;
  std::string_view name;
  int arguments = kVaries;  ///< Where the count varies, the token that calls it has it.
};

/// A worksheet function by the number that formulas store, or null.
const Function* FindFunction(uint16_t id);

}  // namespace rowferry::biff
