#include "connectors/parquet/reading/field_reader.h"

#include <arrow/array/array_base.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>

#include "connectors/parquet/reading/flat_arrays.h"
#include "types/take.h"
#include "types/utf8_check.h"

namespace rowferry {
namespace {

Result<FieldPiece> Interpreted(const ParquetColumns& columns, int field,
                               const std::shared_ptr<arrow::Array>& stored, bool is_known_utf8) {
  ARROW_ASSIGN_OR_RAISE(const auto array, columns.Decode(field, stored));
  // Plain text that is not UTF-8 only costs its row. This validates text within other types,
  // dictionary indices, and the precision of decimals, by which a writer chooses their width.
  const arrow::Type::type id = array->type_id();
  if (!arrow::is_primitive(id) && !arrow::is_base_binary_like(id)) {
    ARROW_RETURN_NOT_OK(array->ValidateFull());
  }
  return FieldPiece{.values = array, .is_checked = is_known_utf8 || HasOnlyUtf8(*array->data())};
}

class FlatFieldReader final : public FieldReader {
 public:
  FlatFieldReader(const ParquetColumns& columns, int field,
                  std::shared_ptr<arrow::DataType> stored_type, const FlatLayout& layout,
                  ValueReader values)
      : columns_(columns),
        field_(field),
        stored_type_(std::move(stored_type)),
        layout_(layout),
        values_(std::move(values)) {}

  Result<FieldPiece> Read(int64_t first, int64_t count) override {
    return Finish(values_.Read(first, count));
  }
  Result<FieldPiece> ReadAt(std::span<const int64_t> rows) override {
    return Finish(values_.ReadAt(rows));
  }

 private:
  [[nodiscard]] Result<FieldPiece> Finish(const Result<DenseValues>& dense) const {
    ARROW_RETURN_NOT_OK(dense);
    ARROW_ASSIGN_OR_RAISE(const auto array, ToFlatArray(*dense, layout_, stored_type_));
    if (!dense->dictionary) return Interpreted(columns_, field_, array, dense->is_known_utf8);
    return FieldPiece{.values = array, .is_checked = true, .coded_bytes = dense->text_bytes};
  }

  const ParquetColumns& columns_;
  int field_;
  std::shared_ptr<arrow::DataType> stored_type_;
  FlatLayout layout_;
  ValueReader values_;
};

/// A reader that cannot skip rows.
class SequentialFieldReader : public FieldReader {
 public:
  Result<FieldPiece> Read(int64_t first, int64_t count) final {
    while (row_ < first) ARROW_RETURN_NOT_OK(Advance(first));
    return Advance(first + count);
  }

  Result<FieldPiece> ReadAt(std::span<const int64_t> rows) final {
    ARROW_ASSIGN_OR_RAISE(FieldPiece piece, Read(rows.front(), rows.back() + 1 - rows.front()));
    std::vector<int64_t> positions(rows.begin(), std::ranges::lower_bound(rows, row_));
    for (int64_t& position : positions) position -= rows.front();
    ARROW_ASSIGN_OR_RAISE(piece.values, TakeRows(piece.values, positions));
    return piece;
  }

 private:
  /// Reads up to `count` rows, which start with `first`.
  virtual Result<FieldPiece> Next(int64_t first, int64_t count) = 0;

  Result<FieldPiece> Advance(int64_t end) {
    ARROW_ASSIGN_OR_RAISE(FieldPiece piece, Next(row_, end - row_));
    row_ += piece.values->length();
    return piece;
  }

  int64_t row_ = 0;
};

class LibraryFieldReader final : public SequentialFieldReader {
 public:
  LibraryFieldReader(const ParquetColumns& columns, int field,
                     std::unique_ptr<LibraryColumn> values, int64_t piece_bytes)
      : columns_(columns), field_(field), values_(std::move(values)), sizes_(piece_bytes) {}

 private:
  Result<FieldPiece> Next(int64_t /*first*/, int64_t count) override {
    ARROW_ASSIGN_OR_RAISE(const auto array, values_->Next(std::min(count, sizes_.next())));
    ARROW_ASSIGN_OR_RAISE(FieldPiece piece, Interpreted(columns_, field_, array, false));
    sizes_.Adapt(*piece.values);
    return piece;
  }

  const ParquetColumns& columns_;
  int field_;
  std::unique_ptr<LibraryColumn> values_;
  RowsPerRead sizes_;
};

class PandasIndexReader final : public SequentialFieldReader {
 public:
  PandasIndexReader(const ParquetColumns& columns, int64_t rows_before)
      : columns_(columns), rows_before_(rows_before) {}

 private:
  Result<FieldPiece> Next(int64_t first, int64_t count) override {
    constexpr int64_t kMaxRows = int64_t{1} << 17;
    return FieldPiece{.values = columns_.Index(rows_before_ + first, std::min(count, kMaxRows)),
                      .is_checked = true};
  }

  const ParquetColumns& columns_;
  int64_t rows_before_;
};

}  // namespace

std::unique_ptr<FieldReader> MakeFlatFieldReader(const ParquetColumns& columns, int field,
                                                 std::shared_ptr<arrow::DataType> stored_type,
                                                 const FlatLayout& layout, ValueReader values) {
  return std::make_unique<FlatFieldReader>(columns, field, std::move(stored_type), layout,
                                           std::move(values));
}

std::unique_ptr<FieldReader> MakeLibraryFieldReader(const ParquetColumns& columns, int field,
                                                    std::unique_ptr<LibraryColumn> values,
                                                    int64_t piece_bytes) {
  return std::make_unique<LibraryFieldReader>(columns, field, std::move(values), piece_bytes);
}

std::unique_ptr<FieldReader> MakeIndexReader(const ParquetColumns& columns, int64_t rows_before) {
  return std::make_unique<PandasIndexReader>(columns, rows_before);
}

}  // namespace rowferry
