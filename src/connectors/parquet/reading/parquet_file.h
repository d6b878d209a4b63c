#pragma once

#include <arrow/io/type_fwd.h>
#include <arrow/type_fwd.h>
#include <parquet/type_fwd.h>

#include <memory>
#include <string>

#include "connectors/parquet/reading/writer_marks.h"
#include "core/tasks.h"
#include "storage/base/input_file.h"

namespace rowferry {

/// An open file and its footer. Any thread may use it.
struct ParquetFile {
  static Result<ParquetFile> Open(InputFile& file);

  [[nodiscard]] Result<std::unique_ptr<parquet::arrow::FileReader>> OpenAllRowGroups() const;
  /// Opens a reader that sees only one row group.
  [[nodiscard]] Result<std::unique_ptr<parquet::arrow::FileReader>> OpenRowGroup(
      int group, arrow::TimeUnit::type int96_unit) const;

  std::string path;
  std::shared_ptr<arrow::io::RandomAccessFile> bytes;
  std::shared_ptr<parquet::FileMetaData> footer;
  /// This reader is for the schema, and reads no pages.
  std::shared_ptr<parquet::arrow::FileReader> reader;
  /// The schema as libparquet reads it. ParquetColumns interprets it.
  std::shared_ptr<arrow::Schema> schema;
  std::shared_ptr<const WriterMarks> marks;
};

/// Rewords a failure of libparquet for users. rowferry's own errors pass through.
Status ExplainDamage(const Place& place, const Status& status);

/// Calls into the Parquet library, which both throws and returns its failures.
template <typename Call>
Status GuardReading(const Place& place, const Call& call) {
  try {
    return ExplainDamage(place, call());
  } catch (const std::bad_alloc&) {
    return At(place, StatusOfCurrentException());
  } catch (const std::exception& failure) {
    return ExplainDamage(place, Status::Invalid(failure.what()));
  }
}

}  // namespace rowferry
