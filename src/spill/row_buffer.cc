#include "spill/row_buffer.h"

#include <arrow/array/array_primitive.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <arrow/scalar.h>
#include <arrow/util/compression.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/tasks.h"
#include "runtime/real_bytes.h"
#include "types/extensions.h"
#include "types/nested_types.h"
#include "types/take.h"

namespace rowferry {
namespace {

// The offsets of a column must stay within 32 bits.
constexpr int64_t kMaxRowBufferBytes = int64_t{1} << 30;
// A row's origin and its place in the order take this much.
constexpr int64_t kBookkeepingBytesPerRow = 28;
// A sort needs this much for each row before the columns are copied.
constexpr int64_t kSortingBytesPerRow = 32;
// A column's description and padding take about this much in a packed piece.
constexpr int64_t kHeaderBytesPerColumn = 256;

bool SharesMemory(const arrow::ArrayData& values) {
  return std::ranges::any_of(values.buffers,
                             [](const auto& buffer) { return buffer && buffer->parent(); }) ||
         std::ranges::any_of(values.child_data,
                             [](const auto& child) { return SharesMemory(*child); });
}

}  // namespace

RowBuffer::RowBuffer(std::shared_ptr<arrow::Schema> schema, int64_t memory_bytes, Context& context)
    : schema_(std::move(schema)),
      memory_bytes_(std::min(memory_bytes, kMaxRowBufferBytes)),
      context_(context) {
  arrow::FieldVector fields = schema_->fields();
  fields.push_back(arrow::field("table", arrow::int32()));
  fields.push_back(arrow::field("row", arrow::int64()));
  fields.push_back(arrow::field("key", arrow::binary()));
  chunks_.resize(fields.size());
  column_bytes_.resize(fields.size());
  with_origins_ = arrow::schema(std::move(fields));
}

Result<arrow::ArrayVector> RowBuffer::OriginColumns(const Batch& batch) {
  const Origin& origin = batch.origin;
  const int64_t rows = batch.num_rows();
  const auto [entry, is_new] = table_numbers_.try_emplace(origin.table, tables_.size());
  if (is_new) tables_.push_back({.table = origin.table, .sheet_columns = origin.sheet_columns});
  ARROW_ASSIGN_OR_RAISE(auto table,
                        arrow::MakeArrayFromScalar(arrow::Int32Scalar(entry->second), rows));
  ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<arrow::Buffer> buffer,
                        arrow::AllocateBuffer(rows * int64_t{sizeof(int64_t)}));
  const std::span<int64_t> numbers = buffer->mutable_span_as<int64_t>();
  if (!origin.row_numbers.empty()) {
    std::ranges::copy(origin.row_numbers, numbers.begin());
  } else if (origin.first_row > 0) {
    std::ranges::iota(numbers, origin.first_row);
  } else {
    std::ranges::fill(numbers, 0);
  }
  ARROW_ASSIGN_OR_RAISE(auto keys, origin.keys ? origin.keys->View(arrow::binary())
                                               : arrow::MakeArrayOfNull(arrow::binary(), rows));
  arrow::ArrayVector columns{std::move(table), std::make_shared<arrow::Int64Array>(rows, buffer),
                             std::move(keys)};
  if (origin.parts.empty()) return columns;
  // Either all rows of a table have Origin::parts or none has, so only such a table pays for this
  // column.
  const int position = schema_->num_fields() + 2;
  if (with_origins_->num_fields() == position + 1) {
    ARROW_ASSIGN_OR_RAISE(with_origins_,
                          with_origins_->AddField(position, arrow::field("part", arrow::int64())));
    chunks_.emplace_back();
    column_bytes_.push_back(0);
  }
  std::vector<int64_t> parts(rows);
  std::ranges::transform(origin.parts, parts.begin(),
                         [](RowPart part) { return std::bit_cast<int64_t>(part); });
  bytes_ += rows * int64_t{sizeof(RowPart)};
  columns.insert(columns.begin() + 2, std::make_shared<arrow::Int64Array>(
                                          rows, arrow::Buffer::FromVector(std::move(parts))));
  return columns;
}

Status RowBuffer::Add(const Batch& batch) {
  if (batch.num_rows() == 0) return Status::OK();
  arrow::ArrayVector columns = batch.rows->columns();
  ARROW_ASSIGN_OR_RAISE(const arrow::ArrayVector origins, OriginColumns(batch));
  columns.insert(columns.end(), origins.begin(), origins.end());
  const int64_t weight = batch.ByteSize();
  int64_t shared = 0;
  for (size_t i = 0; i < columns.size(); ++i) {
    const int64_t bytes = std::min(RealBytes(*columns[i]->data()), weight);
    column_bytes_[i] += bytes;
    if (SharesMemory(*columns[i]->data())) shared += bytes;
    chunks_[i].push_back(std::move(columns[i]));
  }
  shared_bytes_ += std::min(shared, weight);
  bytes_ += weight + (kBookkeepingBytesPerRow * batch.num_rows());
  rows_ += batch.num_rows();
  return Status::OK();
}

bool RowBuffer::is_full() const {
  const int64_t room =
      std::max({std::ranges::max(column_bytes_), shared_bytes_, kSortingBytesPerRow * rows_});
  return bytes_ + room >= memory_bytes_;
}

RowBuffer RowBuffer::Detach(int64_t most_bytes, int64_t next_bytes) {
  RowBuffer full(schema_, std::min(2 * memory_bytes_, most_bytes), context_);
  full.with_origins_ = with_origins_;
  full.chunks_ = std::exchange(chunks_, std::vector<arrow::ArrayVector>(chunks_.size()));
  full.column_bytes_ = std::exchange(column_bytes_, std::vector<int64_t>(chunks_.size()));
  full.rows_ = std::exchange(rows_, 0);
  full.bytes_ = std::exchange(bytes_, 0);
  full.shared_bytes_ = std::exchange(shared_bytes_, 0);
  memory_bytes_ = std::min(next_bytes, kMaxRowBufferBytes);
  return full;
}

int64_t RowBuffer::RowsIn(int64_t bytes) const {
  return std::max<int64_t>(rows_ * bytes / std::max<int64_t>(bytes_, 1), 1);
}

Result<std::shared_ptr<arrow::Array>> RowBuffer::Column(int column) {
  arrow::ArrayVector& chunks = chunks_[column];
  if (chunks.size() > 1) {
    ARROW_ASSIGN_OR_RAISE(auto whole, arrow::Concatenate(chunks));
    chunks = {std::move(whole)};
  }
  return chunks.front();
}

/// The work goes column by column, so that the column being gathered stays in the cache and the
/// next one reuses its memory.
Result<std::vector<RowBuffer::Piece>> RowBuffer::Reorder(std::span<const int64_t> order,
                                                         int64_t piece_rows) {
  std::vector<arrow::ArrayVector> pieces((order.size() + piece_rows - 1) / piece_rows,
                                         arrow::ArrayVector(chunks_.size()));
  const auto gather = [&](size_t column) -> Status {
    ARROW_ASSIGN_OR_RAISE(const auto whole, Column(static_cast<int>(column)));
    chunks_[column].clear();
    const bool is_all_null = whole->null_count() == whole->length();
    std::span<const int64_t> rest = order;
    for (arrow::ArrayVector& piece : pieces) {
      const int64_t count = std::min(std::ssize(rest), piece_rows);
      ARROW_ASSIGN_OR_RAISE(
          piece[column], is_all_null ? whole->Slice(0, count) : TakeRows(whole, rest.first(count)));
      rest = rest.subspan(count);
    }
    return context_.CheckCancelled();
  };
  TaskQueue<Status> tasks(context_.pool());
  int64_t room = memory_bytes_ - bytes_;
  for (size_t next = 0, done = 0; done < chunks_.size() && rows_ > 0;) {
    if (next < chunks_.size() && (tasks.empty() || column_bytes_[next] <= room)) {
      room -= column_bytes_[next];
      tasks.Push(std::bind_front(gather, next++));
    } else {
      ARROW_RETURN_NOT_OK(tasks.Pop());
      room += std::exchange(column_bytes_[done++], 0);
    }
  }
  rows_ = bytes_ = shared_bytes_ = 0;
  std::vector<Piece> result;
  result.reserve(pieces.size());
  for (arrow::ArrayVector& columns : pieces) {
    const int64_t rows = columns.back()->length();
    result.push_back(arrow::RecordBatch::Make(with_origins_, rows, std::move(columns)));
  }
  return result;
}

int64_t RowBuffer::RowsOfFirstTable(const arrow::RecordBatch& piece) const {
  const std::span tables(piece.column_data(schema_->num_fields())->GetValues<int32_t>(1),
                         piece.num_rows());
  return std::ranges::find_if(tables, [&](int32_t table) { return table != tables[0]; }) -
         tables.begin();
}

Batch RowBuffer::ToBatch(const arrow::RecordBatch& piece) const {
  const int own = schema_->num_fields();
  const auto* numbers = piece.column_data(own + 1)->GetValues<int64_t>(1);
  arrow::ArrayVector columns = piece.columns();
  Batch batch{.origin = tables_[*piece.column_data(own)->GetValues<int32_t>(1)]};
  if (numbers[0] > 0) batch.origin.row_numbers.assign(numbers, numbers + piece.num_rows());
  if (columns.back()->IsValid(0)) batch.origin.keys = columns.back();
  if (piece.num_columns() == own + 4) {
    const std::span parts(piece.column_data(own + 2)->GetValues<int64_t>(1), piece.num_rows());
    batch.origin.parts.reserve(parts.size());
    for (const int64_t part : parts) batch.origin.parts.push_back(std::bit_cast<RowPart>(part));
  }
  columns.resize(own);
  batch.rows = arrow::RecordBatch::Make(schema_, piece.num_rows(), std::move(columns));
  return batch;
}

Result<std::shared_ptr<arrow::Buffer>> RowBuffer::Pack(const arrow::RecordBatch& piece,
                                                       bool compresses) {
  auto options = arrow::ipc::IpcWriteOptions::Defaults();
  options.use_threads = false;
  if (compresses) {
    ARROW_ASSIGN_OR_RAISE(options.codec, arrow::util::Codec::Create(arrow::Compression::LZ4_FRAME));
  }
  const int64_t expected_bytes =
      RealBytes(piece) + (kHeaderBytesPerColumn * (piece.num_columns() + 1));
  ARROW_ASSIGN_OR_RAISE(const auto out, arrow::io::BufferOutputStream::Create(expected_bytes));
  ARROW_ASSIGN_OR_RAISE(const auto writer,
                        arrow::ipc::MakeStreamWriter(out, piece.schema(), options));
  ARROW_RETURN_NOT_OK(writer->WriteRecordBatch(piece));
  return out->Finish();
}

Result<RowBuffer::Piece> RowBuffer::Unpack(std::shared_ptr<arrow::Buffer> bytes) {
  auto options = arrow::ipc::IpcReadOptions::Defaults();
  options.use_threads = false;
  ARROW_ASSIGN_OR_RAISE(const auto reader,
                        arrow::ipc::RecordBatchStreamReader::Open(
                            std::make_shared<arrow::io::BufferReader>(std::move(bytes)), options));
  ARROW_ASSIGN_OR_RAISE(const auto piece, reader->Next());
  const auto schema = WithExtensions(piece->schema());
  arrow::ArrayVector columns = piece->columns();
  for (int i = 0; i < schema->num_fields(); ++i) {
    columns[i] = WithType(columns[i], schema->field(i)->type());
  }
  return arrow::RecordBatch::Make(schema, piece->num_rows(), std::move(columns));
}

}  // namespace rowferry
