#include "wide_rows/shapes.h"

#include <arrow/type.h>

#include "wide_rows/names.h"

namespace rowferry::wide {

std::shared_ptr<arrow::Schema> CellSchema(bool with_timestamps) {
  arrow::FieldVector fields{arrow::field(std::string(kKeyColumn), arrow::binary()),
                            arrow::field("family", arrow::utf8()),
                            arrow::field("qualifier", arrow::binary())};
  if (with_timestamps) fields.push_back(arrow::field("timestamp", arrow::int64()));
  fields.push_back(arrow::field("value", arrow::binary()));
  return arrow::schema(std::move(fields));
}

std::shared_ptr<arrow::Schema> PackedSchema(bool sorted) {
  return arrow::schema({arrow::field(sorted ? "ascending row key" : "row key", arrow::binary()),
                        arrow::field("packed cells of the row", arrow::binary())});
}

bool IsPacked(const arrow::Schema& schema) {
  return IsPackedAndSorted(schema) || schema.Equals(*PackedSchema(false));
}

bool IsPackedAndSorted(const arrow::Schema& schema) { return schema.Equals(*PackedSchema(true)); }

}  // namespace rowferry::wide
