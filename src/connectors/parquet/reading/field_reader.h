#pragma once

#include <arrow/type_fwd.h>
#include <parquet/type_fwd.h>

#include <memory>
#include <span>

#include "connectors/parquet/reading/file_columns.h"
#include "connectors/parquet/reading/library_column.h"
#include "connectors/parquet/reading/value_reader.h"
#include "file_tables/file_table.h"

namespace rowferry {

using FieldPiece = FilePart::Column;

/// Reads one field of one row group, front to back. A read gives at least one row, and stops early
/// if the values are large. Rows are counted within the group. It may throw, as libparquet does.
class FieldReader {
 public:
  virtual ~FieldReader() = default;
  virtual Result<FieldPiece> Read(int64_t first, int64_t count) = 0;
  virtual Result<FieldPiece> ReadAt(std::span<const int64_t> rows) = 0;
};

/// Reads a flat column with rowferry's own decoder. libparquet would give it `stored_type`.
std::unique_ptr<FieldReader> MakeFlatFieldReader(const ParquetColumns& columns, int field,
                                                 std::shared_ptr<arrow::DataType> stored_type,
                                                 const FlatLayout& layout, ValueReader values);

/// Has libparquet read a field of any type, in pieces of about `piece_bytes`.
std::unique_ptr<FieldReader> MakeLibraryFieldReader(const ParquetColumns& columns, int field,
                                                    std::unique_ptr<LibraryColumn> values,
                                                    int64_t piece_bytes);

/// Generates the index of pandas. `rows_before` is the number of the file's rows before the group.
std::unique_ptr<FieldReader> MakeIndexReader(const ParquetColumns& columns, int64_t rows_before);

}  // namespace rowferry
