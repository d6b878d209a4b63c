#include "connectors/parquet/reading/library_column.h"

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/chunked_array.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>

#include <algorithm>
#include <vector>

#include "runtime/real_bytes.h"
#include "types/extensions.h"

namespace rowferry {
namespace {

using parquet::arrow::SchemaField;
using ArrayResult = Result<std::shared_ptr<arrow::Array>>;

Status TooFewRows() { return Status::Invalid("the column has fewer rows than its row group"); }

class DirectColumn final : public LibraryColumn {
 public:
  explicit DirectColumn(std::unique_ptr<parquet::arrow::ColumnReader> reader)
      : reader_(std::move(reader)) {}

  ArrayResult Next(int64_t rows) override {
    std::shared_ptr<arrow::ChunkedArray> chunks;
    ARROW_RETURN_NOT_OK(reader_->NextBatch(rows, &chunks));
    if (!chunks || chunks->length() != rows) return TooFewRows();
    return chunks->num_chunks() == 1 ? chunks->chunk(0) : arrow::Concatenate(chunks->chunks());
  }

 private:
  std::unique_ptr<parquet::arrow::ColumnReader> reader_;
};

/// Reads a field as if its structs had only the members that lead to some of its leaves.
class PartialColumn final : public LibraryColumn {
 public:
  /// No other column may use `group` meanwhile, because this changes its batch size.
  PartialColumn(parquet::arrow::FileReader& group, std::unique_ptr<arrow::RecordBatchReader> reader)
      : group_(group), reader_(std::move(reader)) {}

  ArrayResult Next(int64_t rows) override {
    group_.set_batch_size(rows);
    arrow::ArrayVector chunks;
    for (int64_t left = rows; left > 0; left -= chunks.back()->length()) {
      ARROW_ASSIGN_OR_RAISE(const auto batch, reader_->Next());
      if (!batch || batch->num_rows() > left) return TooFewRows();
      chunks.push_back(batch->column(0));
    }
    return chunks.size() == 1 ? chunks.front() : arrow::Concatenate(chunks);
  }

 private:
  parquet::arrow::FileReader& group_;
  std::unique_ptr<arrow::RecordBatchReader> reader_;
};

/// The rows of a column, or of a part of it, in the parking file.
class ParkedValues {
 public:
  explicit ParkedValues(const Parking& parking) : parking_(parking) {}

  /// Parks the rows of `column` from `first` to `end`, and passes over those before.
  Status Park(LibraryColumn& column, int64_t first, int64_t end) {
    auto options = arrow::ipc::IpcWriteOptions::Defaults();
    options.use_threads = false;
    RowsPerRead sizes(parking_.page_bytes);
    for (int64_t row = 0; row < end;) {
      const int64_t rows = std::min(sizes.next(), (row < first ? first : end) - row);
      ARROW_ASSIGN_OR_RAISE(const auto values, column.Next(rows));
      ARROW_RETURN_NOT_OK(values->Validate());
      sizes.Adapt(*values);
      row += rows;
      if (row <= first) continue;
      if (!schema_) schema_ = arrow::schema({arrow::field("", values->type())});
      ARROW_ASSIGN_OR_RAISE(const auto bytes,
                            arrow::ipc::SerializeRecordBatch(
                                *arrow::RecordBatch::Make(schema_, rows, {values}), options));
      ARROW_ASSIGN_OR_RAISE(const int64_t offset, parking_.file->Append(std::string_view(*bytes)));
      pieces_.push_back({.offset = offset, .size = bytes->size()});
    }
    return Status::OK();
  }

  /// The result has no offset at any depth, so that the parts of a column line up.
  ArrayResult Take(int64_t rows) {
    arrow::ArrayVector taken;
    for (; rows > 0; rows -= taken.back()->length()) {
      if (!rest_ || rest_->length() == 0) ARROW_RETURN_NOT_OK(LoadPiece());
      taken.push_back(rest_->Slice(0, rows));
      rest_ = rest_->Slice(taken.back()->length());
    }
    return arrow::Concatenate(taken);
  }

 private:
  struct Piece {
    int64_t offset = 0;
    int64_t size = 0;
  };

  Status LoadPiece() {
    const Piece piece = pieces_[next_++];
    ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<arrow::Buffer> bytes,
                          arrow::AllocateBuffer(piece.size));
    ARROW_RETURN_NOT_OK(parking_.file->ReadAt(piece.offset, bytes->mutable_span_as<char>()));
    arrow::io::BufferReader in(bytes);
    const arrow::ipc::DictionaryMemo none;
    auto options = arrow::ipc::IpcReadOptions::Defaults();
    options.use_threads = false;
    ARROW_ASSIGN_OR_RAISE(const auto batch,
                          arrow::ipc::ReadRecordBatch(schema_, &none, options, &in));
    rest_ = batch->column(0);
    return Status::OK();
  }

  Parking parking_;
  std::shared_ptr<arrow::Schema> schema_;
  std::vector<Piece> pieces_;
  size_t next_ = 0;
  std::shared_ptr<arrow::Array> rest_;
};

/// Whether the parts of a split column go on below this field.
bool IsSplitFurther(const SchemaField& field) {
  const arrow::Type::type id = field.field->type()->id();
  return id == arrow::Type::STRUCT || id == arrow::Type::LIST || id == arrow::Type::LARGE_LIST;
}

void ListLeaves(const SchemaField& field, std::vector<int>& leaves) {
  if (field.is_leaf()) leaves.push_back(field.column_index);
  for (const SchemaField& child : field.children) ListLeaves(child, leaves);
}

/// Lists the leaves of each part.
void ListColumnParts(const SchemaField& field, std::vector<std::vector<int>>& parts) {
  if (!IsSplitFurther(field)) return ListLeaves(field, parts.emplace_back());
  for (const SchemaField& child : field.children) ListColumnParts(child, parts);
}

/// Takes the parts of `field` off the front of `parts`. In each of them, the field lies `depth`
/// levels down, and its nulls and offsets are the same.
std::shared_ptr<arrow::ArrayData> JoinColumnParts(
    const SchemaField& field, int depth, std::span<const std::shared_ptr<arrow::Array>>& parts) {
  std::shared_ptr<arrow::ArrayData> own = parts.front()->data();
  for (int level = 0; level < depth; ++level) own = own->child_data.front();
  if (!IsSplitFurther(field)) {
    parts = parts.subspan(1);
    return own;
  }
  own = own->Copy();
  own->type = field.field->type();
  own->child_data.clear();
  for (const SchemaField& child : field.children) {
    own->child_data.push_back(JoinColumnParts(child, depth + 1, parts));
  }
  return own;
}

class ParkedColumn final : public LibraryColumn {
 public:
  ParkedColumn(const ParquetFile& file, parquet::arrow::FileReader& group,
               const LibraryParking& how)
      : file_(file),
        group_(group),
        how_(how),
        rows_(file.footer->RowGroup(how.group)->num_rows()) {}

  ArrayResult Next(int64_t rows) override {
    row_ += rows;
    if (row_ > parked_) {
      const bool is_likely_all = parked_ == 0 && row_ <= how_.parking.first_rows;
      const int64_t end = is_likely_all ? std::min(how_.parking.first_rows, rows_) : rows_;
      if (row_ > end) return TooFewRows();
      ARROW_RETURN_NOT_OK(how_.splits_structs ? ParkParts(end) : ParkWhole(end));
      parked_ = end;
    }
    arrow::ArrayVector taken;
    for (ParkedValues& part : parts_)
      ARROW_RETURN_NOT_OK(part.Take(rows).Value(&taken.emplace_back()));
    if (!how_.splits_structs) return taken.front();
    std::span<const std::shared_ptr<arrow::Array>> rest = taken;
    auto joined = arrow::MakeArray(JoinColumnParts(field(), 0, rest));
    ARROW_RETURN_NOT_OK(joined->Validate());
    return joined;
  }

 private:
  [[nodiscard]] const SchemaField& field() const {
    return group_.manifest().schema_fields[how_.field];
  }

  Status ParkWhole(int64_t end) {
    if (parts_.empty()) parts_.emplace_back(how_.parking);
    ARROW_ASSIGN_OR_RAISE(const auto column, OpenLibraryColumn(group_, how_.field));
    return parts_.front().Park(*column, parked_, end);
  }

  Status ParkParts(int64_t end) {
    std::vector<std::vector<int>> leaves;
    ListColumnParts(field(), leaves);
    parts_.resize(leaves.size(), ParkedValues(how_.parking));
    ARROW_ASSIGN_OR_RAISE(const auto group, file_.OpenRowGroup(how_.group, how_.int96_unit));
    for (size_t i = 0; i < leaves.size(); ++i) {
      ARROW_ASSIGN_OR_RAISE(auto batches, group->GetRecordBatchReader({0}, leaves[i]));
      PartialColumn part(*group, std::move(batches));
      ARROW_RETURN_NOT_OK(parts_[i].Park(part, parked_, end));
    }
    return Status::OK();
  }

  const ParquetFile& file_;
  parquet::arrow::FileReader& group_;
  LibraryParking how_;
  int64_t rows_;
  int64_t row_ = 0;     ///< How many rows have been asked for.
  int64_t parked_ = 0;  ///< How many rows have been parked.
  std::vector<ParkedValues> parts_;
};

}  // namespace

void RowsPerRead::Adapt(const arrow::Array& read) {
  constexpr int64_t kMaxGrowth = 16;
  constexpr int64_t kMaxRows = int64_t{1} << 16;
  const int64_t fitting =
      read.length() * wanted_bytes_ / std::max<int64_t>(RealBytes(*read.data()), 1);
  rows_ = std::clamp<int64_t>(fitting, 1, std::min(rows_ * kMaxGrowth, kMaxRows));
}

Result<std::unique_ptr<LibraryColumn>> OpenLibraryColumn(parquet::arrow::FileReader& group,
                                                         int field) {
  std::unique_ptr<parquet::arrow::ColumnReader> reader;
  ARROW_RETURN_NOT_OK(group.GetColumn(field, &reader));
  return std::make_unique<DirectColumn>(std::move(reader));
}

bool CanParkValues(const arrow::DataType& type) {
  const arrow::DataType& storage = StorageOf(type);
  return storage.id() != arrow::Type::DICTIONARY &&
         std::ranges::all_of(storage.fields(),
                             [](const auto& field) { return CanParkValues(*field->type()); });
}

std::unique_ptr<LibraryColumn> OpenParkedColumn(const ParquetFile& file,
                                                parquet::arrow::FileReader& group,
                                                const LibraryParking& how) {
  return std::make_unique<ParkedColumn>(file, group, how);
}

}  // namespace rowferry
