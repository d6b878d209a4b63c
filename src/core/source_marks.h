#pragma once

#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include <memory>
#include <string>

// What a destination that deletes must know about how its source chose the rows. A source puts
// these keys in its schema's metadata, for that destination alone.

namespace rowferry {

/// A query left rows out.
inline constexpr const char* kQueriedMark = "rowferry.queried";
/// The source applies --families and the options that select keys.
inline constexpr const char* kSelectsKeysMark = "rowferry.selects_keys";

inline std::shared_ptr<arrow::Schema> WithMark(const arrow::Schema& schema, const char* mark) {
  const auto metadata = arrow::key_value_metadata({mark}, {"true"});
  return schema.WithMetadata(schema.HasMetadata() ? schema.metadata()->Merge(*metadata) : metadata);
}

inline bool HasMark(const arrow::Schema& schema, const char* mark) {
  return schema.HasMetadata() && schema.metadata()->Contains(mark);
}

}  // namespace rowferry
