#include "connectors/parquet/reading/row_group_reader.h"

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/chunked_array.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <parquet/arrow/reader.h>

#include <algorithm>
#include <limits>

#include "connectors/parquet/reading/int96_check.h"
#include "connectors/parquet/reading/row_group_filter.h"

namespace rowferry {
namespace {

constexpr int64_t kMaxBatchBytes = int64_t{4} << 20;
constexpr int64_t kMaxBatchRows = int64_t{1} << 16;
// A footer does not tell how large values are once decoded, so batches start small and adapt.
constexpr int64_t kFirstBatchRows = 128;
constexpr int64_t kMaxGrowth = 16;

class RowGroupReader final : public SplitReader {
 public:
  RowGroupReader(ParquetFile file, FilePart part, RowGroupRun run, const ScanRequest& request,
                 Context& context)
      : file_(std::move(file)),
        part_(std::move(part)),
        run_(run),
        request_(request),
        context_(context),
        batch_bytes_(std::min(kMaxBatchBytes, context.memory().transit_share() / 4)) {}

  Result<std::optional<Batch>> Next() override {
    while (rows_left_ == 0) {
      if (run_.begin == run_.end) return std::nullopt;
      ARROW_RETURN_NOT_OK(context_.CheckCancelled());
      ARROW_RETURN_NOT_OK(GuardReading({.location = file_.path}, [&] { return OpenNextGroup(); }));
    }
    const int64_t rows = std::min(batch_rows_, rows_left_);
    arrow::ArrayVector arrays(columns_.size());
    ARROW_RETURN_NOT_OK(ParallelFor(context_.pool(), columns_.size(), [&](size_t column) {
      if (!columns_[column]) return Status::OK();
      return GuardReading(PlaceOf(column), [&] {
        return ReadColumn(*columns_[column], rows).Value(&arrays[column]);
      });
    }));
    ARROW_ASSIGN_OR_RAISE(Batch batch, part_.Shape(std::move(arrays), rows, run_.rows_before + 1));
    Pass(rows);
    const int64_t fitting = rows * batch_bytes_ / std::max<int64_t>(batch.ByteSize(), 1);
    batch_rows_ =
        std::clamp<int64_t>(fitting, 1, std::min(batch_rows_ * kMaxGrowth, kMaxBatchRows));
    return batch;
  }

 private:
  struct Column {
    std::unique_ptr<parquet::arrow::ColumnReader> values;
    Int96Check int96;
  };

  [[nodiscard]] Place PlaceOf(size_t column) const {
    return {.location = file_.path,
            .column = part_.schema().field(static_cast<int>(column))->name()};
  }

  void Pass(int64_t rows) {
    rows_left_ -= rows;
    run_.rows_before += rows;
    context_.progress().work_done += rows;
  }

  Status OpenNextGroup() {
    columns_.clear();
    rows_left_ = file_.footer->RowGroup(run_.begin)->num_rows();
    ARROW_ASSIGN_OR_RAISE(group_, file_.OpenRowGroup(run_.begin++));
    if (rows_left_ == 0 || !MayMatch(request_, part_, *group_, context_)) {
      Pass(rows_left_);
      return Status::OK();
    }
    batch_rows_ = std::min(batch_rows_, std::max(kFirstBatchRows, FittingRowsByFooter()));
    for (const int field : part_.fields()) {
      auto& column = columns_.emplace_back();
      if (field < 0) continue;
      column = Column{.int96 = Int96Check(*group_, field, PlaceOf(columns_.size() - 1), context_)};
      ARROW_RETURN_NOT_OK(group_->GetColumn(field, &column->values));
    }
    return Status::OK();
  }

  [[nodiscard]] int64_t FittingRowsByFooter() const {
    const int64_t bytes = file_.footer->RowGroup(run_.begin - 1)->total_byte_size();
    return batch_bytes_ / std::max<int64_t>(bytes / rows_left_, 1);
  }

  Result<std::shared_ptr<arrow::Array>> ReadColumn(Column& column, int64_t rows) const {
    std::shared_ptr<arrow::ChunkedArray> chunks;
    ARROW_RETURN_NOT_OK(column.values->NextBatch(rows, &chunks));
    if (!chunks || chunks->length() != rows) {
      return Status::Invalid("the column has fewer rows than its row group");
    }
    // A list has more values than rows, so the last batch checks whatever is left.
    ARROW_RETURN_NOT_OK(
        column.int96.Advance(rows == rows_left_ ? std::numeric_limits<int64_t>::max() : rows));
    ARROW_ASSIGN_OR_RAISE(auto array, chunks->num_chunks() == 1
                                          ? chunks->chunk(0)
                                          : arrow::Concatenate(chunks->chunks()));
    // FilePart checks plain text. Here are text within other types, and dictionary indices.
    const arrow::Type::type id = array->type_id();
    if (!arrow::is_primitive(id) && !arrow::is_base_binary_like(id) && !arrow::is_decimal(id)) {
      ARROW_RETURN_NOT_OK(array->ValidateFull());
    }
    return array;
  }

  ParquetFile file_;
  FilePart part_;
  RowGroupRun run_;  ///< What is left of it.
  const ScanRequest& request_;
  Context& context_;
  int64_t batch_bytes_;
  int64_t batch_rows_ = kFirstBatchRows;
  int64_t rows_left_ = 0;  ///< In the open row group.
  std::unique_ptr<parquet::arrow::FileReader> group_;
  std::vector<std::optional<Column>> columns_;
};

}  // namespace

std::unique_ptr<SplitReader> MakeRowGroupReader(ParquetFile file, FilePart part, RowGroupRun run,
                                                const ScanRequest& request, Context& context) {
  return std::make_unique<RowGroupReader>(std::move(file), std::move(part), run, request, context);
}

}  // namespace rowferry
