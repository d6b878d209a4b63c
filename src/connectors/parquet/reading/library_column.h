#pragma once

#include <arrow/type_fwd.h>
#include <parquet/type_fwd.h>

#include <cstdint>
#include <memory>

#include "connectors/parquet/reading/parked_pages.h"
#include "connectors/parquet/reading/parquet_file.h"

namespace rowferry {

/// The values of one field of one row group, as libparquet decodes them. It may throw.
class LibraryColumn {
 public:
  virtual ~LibraryColumn() = default;
  /// Returns exactly this many further rows, or fails.
  virtual Result<std::shared_ptr<arrow::Array>> Next(int64_t rows) = 0;
};

/// A footer does not tell how large values are once decoded, so reads start small and adapt.
class RowsPerRead {
 public:
  explicit RowsPerRead(int64_t wanted_bytes) : wanted_bytes_(wanted_bytes) {}

  [[nodiscard]] int64_t next() const { return rows_; }
  void Adapt(const arrow::Array& read);

 private:
  int64_t wanted_bytes_;
  int64_t rows_ = 128;
};

/// Holds a dictionary and a page of each leaf in memory. `group` must outlive the result.
Result<std::unique_ptr<LibraryColumn>> OpenLibraryColumn(parquet::arrow::FileReader& group,
                                                         int field);

/// False if the values have a dictionary, which each parked piece would repeat.
bool CanParkValues(const arrow::DataType& type);

struct LibraryParking {
  int group = 0;
  int field = 0;
  arrow::TimeUnit::type int96_unit = arrow::TimeUnit::MICRO;
  /// Whether the members of structs are decoded one after another, since they do not fit together.
  bool splits_structs = false;
  Parking parking;
};

/// Decodes the column alone into small pieces, which wait in a temporary file. Both `file` and
/// `group` must outlive the result.
std::unique_ptr<LibraryColumn> OpenParkedColumn(const ParquetFile& file,
                                                parquet::arrow::FileReader& group,
                                                const LibraryParking& how);

}  // namespace rowferry
