#pragma once

#include <arrow/type_fwd.h>
#include <parquet/arrow/schema.h>
#include <parquet/type_fwd.h>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "connectors/parquet/pages/stored_rows.h"
#include "connectors/parquet/reading/field_reader.h"
#include "connectors/parquet/reading/parked_pages.h"
#include "runtime/context.h"

namespace rowferry {

/// Reads some fields of one row group side by side, within the memory budget. Where its batches end
/// depends on the file and the budget, and on neither threads nor timing.
class GroupFields {
 public:
  struct Field {
    int index = 0;
    bool may_be_codes = false;  ///< See Batch::rows.
  };

  struct Settings {
    int group = 0;
    int64_t rows_before = 0;  ///< The number of the file's rows before the group.
    std::vector<Field> fields;
    /// Only this many rows are likely to be needed.
    int64_t likely_rows = INT64_MAX;
    /// The caller would like to copy the pages, and will read all rows.
    bool audits = false;
  };

  struct Rows {
    int64_t count = 0;
    std::vector<FieldPiece> pieces;  ///< One for each field.
  };

  /// `file` and `columns` must outlive the result.
  static Result<std::unique_ptr<GroupFields>> Open(const ParquetFile& file,
                                                   const ParquetColumns& columns,
                                                   const Settings& settings, Context& context);
  ~GroupFields();

  /// Reads a batch of the rows from `first` on, which must follow the last batch.
  Result<Rows> Read(int64_t first);
  /// Reads a batch of the first of `rows`. The next call must start with the rest of them.
  Result<Rows> ReadAt(std::span<const int64_t> rows);

  /// Whether the audits have so far found nothing against copying the pages of all fields.
  [[nodiscard]] bool MayBeCopied() const;
  /// Call it only if MayBeCopied.
  [[nodiscard]] std::vector<StoredGroup::Column> StoredColumns() const;
  /// Call it after the last row. Returns nothing unless the pages of all fields may be copied.
  std::optional<std::vector<ChunkStatistics>> FinishAudits();

 private:
  struct Column;

  GroupFields(const ParquetFile& file, const ParquetColumns& columns, Context& context);

  Status Plan(const Settings& settings);
  void DivideWork();
  void DivideMemory();
  [[nodiscard]] const parquet::arrow::SchemaField& StoredField(const Column& column) const;
  Result<std::unique_ptr<LibraryColumn>> OpenWithLibrary(const Column& column, int group,
                                                         const Parking& parking);
  Status OpenReader(Column& column, const Settings& settings);
  /// Has each column that has no rows waiting call `read`, and takes what all columns then have.
  Result<Rows> Take(const std::function<Result<FieldPiece>(FieldReader&)>& read);

  const ParquetFile& file_;
  const ParquetColumns& meanings_;
  Context& context_;
  Reservation memory_;
  ParkingFile parking_;
  /// libparquet reads all INT96 columns of a reader in one unit, so nanoseconds have a second.
  std::array<std::unique_ptr<parquet::arrow::FileReader>, 2> library_readers_;
  std::vector<Column> columns_;
  std::vector<size_t> order_;  ///< The positions in `columns_`, with the slowest column first.
  int64_t rows_ = 0;
  int64_t likely_rows_ = 0;
  int64_t batch_bytes_ = 0;
  size_t tasks_ = 0;
  /// All columns read to the end of the same window of rows, so that their pieces usually align.
  int64_t window_rows_ = 0;
  int64_t left_in_window_ = 0;
};

}  // namespace rowferry
