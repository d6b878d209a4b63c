#pragma once

#include <arrow/type_fwd.h>

#include <atomic>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "contract/source_facts.h"
#include "runtime/context.h"
#include "wide_rows/cell_encoding.h"
#include "wide_rows/export_record.h"
#include "wide_rows/field_encoder.h"
#include "wide_rows/names.h"
#include "wide_rows/options.h"
#include "wide_rows/row.h"

namespace rowferry::wide {

/// The result of converting one batch.
struct MadeRows {
  /// The number of each row is its index in the batch. Cells are in HBase's order.
  RowBlock rows;
  std::vector<RejectedRow> refused;  ///< These are in the order of the rows.
  /// The keys of the rows that were refused here or rejected by the source, where they can be read.
  std::vector<std::string> rejected_keys;
  /// The number of refused or rejected rows whose key cannot be read. Each may stand for any row.
  int64_t unknown_rejects = 0;
};

/// Turns record batches of any shape into wide rows.
class RowMaker {
 public:
  static Result<RowMaker> Make(std::shared_ptr<arrow::Schema> schema, const SourceFacts& facts,
                               const WritingSettings& settings, Context& context,
                               size_t max_cell_bytes = std::numeric_limits<int32_t>::max());

  [[nodiscard]] Shape shape() const { return shape_; }
  [[nodiscard]] bool has_timestamps() const { return timestamp_ >= 0; }
  [[nodiscard]] const arrow::Schema& schema() const { return *schema_; }
  [[nodiscard]] const SourceFacts& source_facts() const { return source_facts_; }
  /// Returns the columns of Shape::kTable. Other shapes name their columns row by row.
  [[nodiscard]] std::vector<Column> columns() const;
  /// Returns the source's records of the exports that it comes from.
  [[nodiscard]] const std::vector<ExportRecord>& exports() const { return exports_; }
  /// Returns the encoder of the table's column that holds this cell, or null if there is none.
  [[nodiscard]] const FieldEncoder* EncoderOf(const KeyValue& cell) const;
  /// Returns whether an export cannot tell this stored cell from a missing one, as can happen in a
  /// sheet.
  [[nodiscard]] bool ComesBackAsNull(const KeyValue& stored) const;
  /// Whether a stored key comes back from an export as it was.
  [[nodiscard]] bool KeySurvives(std::string_view key) const;

  [[nodiscard]] Result<MadeRows> Convert(const Batch& batch) const;

 private:
  struct Target {
    Column column;
    int field;
  };
  class Conversion;

  RowMaker(std::shared_ptr<arrow::Schema> schema, Context& context, size_t max_cell_bytes)
      : schema_(std::move(schema)), context_(&context), max_cell_bytes_(max_cell_bytes) {}

  bool FindCellFields();
  Status FindKey();
  Status MakeEncoders();
  Status FollowExports(int field, bool is_named_binary);
  void FindUnsureFields();
  Status MapColumns();
  /// Undoes an export's --rename. Any other name is returned as it is.
  [[nodiscard]] std::string_view StoredName(const std::string& name) const;
  [[nodiscard]] Result<Column> ColumnFor(const arrow::Field& field) const;
  /// Returns a rejected row's key, or "" if it cannot be read.
  [[nodiscard]] Result<std::string> KeyOf(const RejectedRow& row) const;

  std::shared_ptr<arrow::Schema> schema_;
  Context* context_;
  size_t max_cell_bytes_;
  SourceFacts source_facts_;
  WritingSettings settings_;
  Shape shape_ = Shape::kTable;
  std::vector<ExportRecord> exports_;
  std::shared_ptr<const TimeZone> export_zone_;  ///< It is null if the run's own time zone applies.
  std::vector<FieldEncoder> encoders_;
  std::vector<int> key_fields_;
  std::string key_separator_;
  std::vector<Target> targets_;  ///< The columns of Shape::kTable, in HBase's order.
  // The positions of the fields of Shape::kCells.
  int family_ = -1;
  int qualifier_ = -1;
  int timestamp_ = -1;
  int value_ = -1;
  /// The fields of a cell whose text may be Base64. The first cells decide, for all copies of this
  /// object.
  std::vector<int> unsure_fields_;
  std::shared_ptr<std::atomic<CellEncoding>> cell_encoding_ =
      std::make_shared<std::atomic<CellEncoding>>();
};

}  // namespace rowferry::wide
