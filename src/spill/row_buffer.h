#pragma once

#include <arrow/type_fwd.h>

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "runtime/batch.h"
#include "runtime/context.h"

namespace rowferry {

/// Holds rows until they are put into another order. Their origins are kept as extra columns.
class RowBuffer {
 public:
  /// A piece has the columns of the table, and then those of the origins.
  using Piece = std::shared_ptr<arrow::RecordBatch>;

  RowBuffer(std::shared_ptr<arrow::Schema> schema, int64_t memory_bytes, Context& context);

  Status Add(const Batch& batch);
  [[nodiscard]] int64_t rows() const { return rows_; }
  /// Whether more rows would leave no room to reorder them.
  [[nodiscard]] bool is_full() const;
  /// Moves the rows to a buffer that another thread can reorder within `most_bytes`. This one still
  /// knows their origins, and takes the next rows within `next_bytes`.
  RowBuffer Detach(int64_t most_bytes, int64_t next_bytes);
  [[nodiscard]] int64_t bytes() const { return bytes_; }
  /// Returns how many rows weigh about `bytes`, and at least 1.
  [[nodiscard]] int64_t RowsIn(int64_t bytes) const;
  /// Returns all the values of one column.
  Result<std::shared_ptr<arrow::Array>> Column(int column);
  /// Empties the buffer, and returns its rows at `order` in pieces of `piece_rows`.
  Result<std::vector<Piece>> Reorder(std::span<const int64_t> order, int64_t piece_rows);

  /// Whether all rows so far came from one table.
  [[nodiscard]] bool has_one_origin() const { return tables_.size() == 1; }
  /// Returns how many of the first rows of a piece came from one table.
  [[nodiscard]] int64_t RowsOfFirstTable(const arrow::RecordBatch& piece) const;
  /// Makes a batch of a piece. The origin is right only if all rows came from one table.
  [[nodiscard]] Batch ToBatch(const arrow::RecordBatch& piece) const;

  /// Serialises a piece for a temporary file.
  static Result<std::shared_ptr<arrow::Buffer>> Pack(const arrow::RecordBatch& piece,
                                                     bool compresses);
  static Result<Piece> Unpack(std::shared_ptr<arrow::Buffer> bytes);

 private:
  Result<arrow::ArrayVector> OriginColumns(const Batch& batch);

  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<arrow::Schema> with_origins_;
  int64_t memory_bytes_;
  Context& context_;
  std::vector<Origin> tables_;  ///< The origins of the tables, without row numbers.
  std::map<Place, int32_t> table_numbers_;

  std::vector<arrow::ArrayVector> chunks_;  ///< The chunks of each column.
  std::vector<int64_t> column_bytes_;
  int64_t rows_ = 0;
  int64_t bytes_ = 0;
  /// The bytes of columns that share buffers with others, and so are not freed as each column is
  /// copied.
  int64_t shared_bytes_ = 0;
};

}  // namespace rowferry
