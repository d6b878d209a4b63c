#include "connectors/parquet/reading/parquet_file.h"

#include <arrow/memory_pool.h>
#include <parquet/arrow/reader.h>
#include <parquet/metadata.h>

#include <algorithm>

#include "core/text.h"

namespace rowferry {
namespace {

/// libparquet fills as much memory as a page's header claims before it finds that the page is not
/// there. This pool refuses such a claim where the footer says that all columns are smaller.
class SmallPagePool final : public arrow::ProxyMemoryPool {
 public:
  static constexpr int64_t kMaxPageBytes = 128 << 20;

  SmallPagePool() : ProxyMemoryPool(arrow::default_memory_pool()) {}

  Status Allocate(int64_t size, int64_t alignment, uint8_t** out) override {
    ARROW_RETURN_NOT_OK(Check(size));
    return ProxyMemoryPool::Allocate(size, alignment, out);
  }
  Status Reallocate(int64_t old_size, int64_t size, int64_t alignment, uint8_t** bytes) override {
    ARROW_RETURN_NOT_OK(Check(size));
    return ProxyMemoryPool::Reallocate(old_size, size, alignment, bytes);
  }

 private:
  static Status Check(int64_t size) {
    return size <= kMaxPageBytes ? Status::OK()
                                 : Status::Invalid("a page is larger than its column");
  }
};

arrow::MemoryPool* PoolForPages(const parquet::FileMetaData& footer) {
  // It is never destroyed, since a thread may still hold a page when the process ends.
  static auto* const small_pages = new SmallPagePool();
  for (int index = 0; index < footer.num_row_groups(); ++index) {
    const auto group = footer.RowGroup(index);
    for (int column = 0; column < group->num_columns(); ++column) {
      const auto chunk = group->ColumnChunk(column);
      const int64_t size =
          std::max(chunk->total_compressed_size(), chunk->total_uncompressed_size());
      if (size > SmallPagePool::kMaxPageBytes / 2) return arrow::default_memory_pool();
    }
  }
  return small_pages;
}

/// Without a `footer`, this reads the file's own.
Result<std::unique_ptr<parquet::arrow::FileReader>> MakeReader(
    const ParquetFile& file, std::shared_ptr<parquet::FileMetaData> footer,
    arrow::TimeUnit::type int96_unit) {
  parquet::ReaderProperties pages(footer ? PoolForPages(*footer) : arrow::default_memory_pool());
  // Without a buffered stream, each column of a row group is read whole, however large.
  pages.enable_buffered_stream();
  pages.set_page_checksum_verification(true);
  parquet::ArrowReaderProperties columns;
  columns.set_pre_buffer(false);
  columns.set_coerce_int96_timestamp_unit(int96_unit);
  columns.set_arrow_extensions_enabled(true);
  return parquet::arrow::FileReader::Make(
      arrow::default_memory_pool(),
      parquet::ParquetFileReader::Open(file.bytes, pages, std::move(footer)), columns);
}

}  // namespace

Status ExplainDamage(const Place& place, const Status& status) {
  if (status.ok() || status.detail() || status.IsOutOfMemory()) return At(place, status);
  // libparquet turns some failures into exceptions and back, which keeps only their text.
  if (status.message().contains("Out of memory: ")) return At(place, Status::OutOfMemory(""));
  const std::string reason = Printable(Trim(status.message()));
  if (reason.contains("crypt")) {
    return DataError("encrypted Parquet is not supported ({})", reason).At(place);
  }
  if (status.IsNotImplemented()) {
    return DataError("the file uses a part of Parquet that is not supported ({})", reason)
        .At(place);
  }
  return DataError("the file is not Parquet, or is cut short or damaged ({})", reason)
      .At(place)
      .Remedy("get a complete copy of the file");
}

Result<ParquetFile> ParquetFile::Open(InputFile& file) {
  ParquetFile opened{.path = file.path()};
  ARROW_ASSIGN_OR_RAISE(opened.bytes, file.OpenRandomAccess());
  ARROW_RETURN_NOT_OK(GuardReading({.location = opened.path}, [&]() -> Status {
    ARROW_ASSIGN_OR_RAISE(opened.reader, MakeReader(opened, nullptr, arrow::TimeUnit::MICRO));
    opened.footer = opened.reader->parquet_reader()->metadata();
    opened.marks = std::make_shared<WriterMarks>(WriterMarks::Of(*opened.footer));
    return opened.reader->GetSchema(&opened.schema);
  }));
  return opened;
}

Result<std::unique_ptr<parquet::arrow::FileReader>> ParquetFile::OpenAllRowGroups() const {
  return MakeReader(*this, footer, arrow::TimeUnit::MICRO);
}

Result<std::unique_ptr<parquet::arrow::FileReader>> ParquetFile::OpenRowGroup(
    int group, arrow::TimeUnit::type int96_unit) const {
  return MakeReader(*this, footer->Subset({group}), int96_unit);
}

}  // namespace rowferry
