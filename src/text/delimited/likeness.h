#pragma once

#include <cstdint>
#include <string_view>

namespace rowferry::csv {

/// How much the start of a file looks like delimited text. Each implies those before it.
enum class Likeness : uint8_t {
  kBinary,
  kText,
  kColumns,         ///< A delimiter splits most rows, as in a table with a title or short rows.
  kRegularColumns,  ///< It splits several rows, and all of them alike.
};

Likeness LikenessOf(std::string_view head);

}  // namespace rowferry::csv
