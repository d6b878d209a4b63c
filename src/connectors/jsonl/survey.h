#pragma once

#include <map>
#include <string>
#include <vector>

#include "connectors/jsonl/records.h"
#include "connectors/jsonl/shape.h"

namespace rowferry::jsonl {

/// What the first pass over a file finds.
struct Survey {
  MemberNames names;
  std::vector<Shape> shapes;
  /// The names of the types that the rows of a reject file give their columns.
  std::map<std::string, std::string, std::less<>> recorded_types;
  int64_t rows = 0;
  int64_t bytes = 0;

  /// The file is one of `files` that may be read at once.
  static Result<Survey> Of(InputFile& file, size_t files, Context& context);
};

/// Whether it is the member that describes a row of a reject file.
bool IsRejectNote(const JsonValue& member);

}  // namespace rowferry::jsonl
