#include <arrow/array/array_dict.h>
#include <arrow/array/array_primitive.h>
#include <arrow/array/builder_binary.h>
#include <arrow/array/builder_primitive.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <utility>

#include "core/text.h"
#include "engine/steps/expansion.h"
#include "table/totals.h"
#include "types/convert.h"
#include "types/take.h"

namespace rowferry::steps {
namespace {

/// Each row has a part for each heading. A last part stands for the row as a whole, and gives a row
/// only if the row is bad as a whole and would otherwise vanish.
class UnpivotingReader final : public ExpandingReader {
 public:
  UnpivotingReader(Reader input, std::shared_ptr<arrow::Schema> schema,
                   const Unpivoting& unpivoting, std::vector<Heading> headings,
                   const TimeZone& zone)
      : ExpandingReader(std::move(input), unpivoting.kept),
        schema_(std::move(schema)),
        unpivoting_(unpivoting),
        headings_(std::move(headings)),
        slots_(std::span(unpivoting.slots).first(headings_.size())),
        zone_(zone) {}

  Status MakeLabels(size_t levels) {
    for (size_t level = 0; level < levels; ++level) {
      arrow::LargeStringBuilder labels;
      int64_t longest = 0;
      for (const Heading& heading : headings_) {
        if (heading.labels.size() != levels) return DataError("a split does not fit its plan");
        ARROW_RETURN_NOT_OK(labels.Append(heading.labels[level]));
        longest = std::max<int64_t>(longest, std::ssize(heading.labels[level]));
      }
      ARROW_ASSIGN_OR_RAISE(labels_.emplace_back(), labels.Finish());
      label_bytes_ += longest;
    }
    return Status::OK();
  }

 private:
  Result<Outline> Start(const Batch& batch) override {
    const int64_t rows = batch.num_rows();
    const int64_t width = std::ssize(slots_) + 1;
    Outline outline{.part_counts = std::vector(rows, width),
                    .is_skipped = std::vector<uint8_t>(rows * width, 1),
                    .part_bytes = label_bytes_};
    arrow::ArrayVector columns;
    ARROW_ASSIGN_OR_RAISE(columns.emplace_back(), arrow::MakeEmptyArray(unpivoting_.value_type));
    for (int64_t slot = 0; slot < std::ssize(slots_); ++slot) {
      // Text may come as codes.
      ARROW_ASSIGN_OR_RAISE(const auto plain, ConvertColumn(batch.rows->column(slots_[slot]),
                                                            unpivoting_.value_type, zone_));
      const std::vector<uint8_t> is_empty = FindEmptyCells(*plain.values);
      for (int64_t row = 0; row < rows; ++row)
        outline.is_skipped[(row * width) + slot] = is_empty[row];
      outline.rows += std::ranges::count(is_empty, 0);
      columns.push_back(plain.values);
    }
    ARROW_ASSIGN_OR_RAISE(values_, arrow::Concatenate(columns));
    for (const BadValue& bad : batch.bad_values) {
      const auto parts = std::span(outline.is_skipped).subspan(bad.row * width, width);
      const bool is_of_row = bad.is_whole_row || bad.column < 0;
      const int64_t part = is_of_row ? width - 1 : SlotOf(bad.column);
      if (is_of_row ? std::ranges::contains(parts, 0) : part == width - 1) continue;
      outline.rows += std::exchange(parts[part], 0);
    }
    return outline;
  }

  Status Complete(const Batch& batch, const Piece& piece, arrow::ArrayVector columns,
                  Batch& made) override {
    const auto rows = std::ssize(piece.rows);
    for (size_t level = 0; level < labels_.size(); ++level) {
      ARROW_ASSIGN_OR_RAISE(columns.emplace_back(), LabelColumn(level, piece));
    }
    std::vector<int64_t> cells(rows);
    for (int64_t i = 0; i < rows; ++i) {
      const int64_t slot = piece.parts[i];
      cells[i] = slot < std::ssize(slots_) ? (slot * batch.num_rows()) + piece.rows[i] : -1;
    }
    ARROW_ASSIGN_OR_RAISE(columns.emplace_back(), TakeRowsOrNulls(values_, cells));
    made.rows = MakeRows(schema_, rows, std::move(columns));
    if (unpivoting_.allows_codes) made.coded_bytes += rows * label_bytes_;
    PlaceCells(batch.origin.sheet_columns, piece, made.origin);
    if (!batch.bad_values.empty()) MoveBadValues(batch, piece, made);
    return Status::OK();
  }

  /// Returns the number of slots if the column is not a slot.
  [[nodiscard]] int64_t SlotOf(int column) const {
    const auto found = std::ranges::lower_bound(slots_, column);
    return found != slots_.end() && *found == column ? found - slots_.begin() : std::ssize(slots_);
  }

  [[nodiscard]] Result<std::shared_ptr<arrow::Array>> LabelColumn(size_t level,
                                                                  const Piece& piece) const {
    arrow::Int32Builder codes;
    ARROW_RETURN_NOT_OK(codes.Reserve(std::ssize(piece.parts)));
    for (const int64_t slot : piece.parts) {
      if (slot < std::ssize(headings_) && !headings_[slot].labels[level].empty()) {
        codes.UnsafeAppend(static_cast<int32_t>(slot));
      } else {
        codes.UnsafeAppendNull();
      }
    }
    ARROW_ASSIGN_OR_RAISE(const auto indices, codes.Finish());
    std::shared_ptr<arrow::Array> coded = std::make_shared<arrow::DictionaryArray>(
        arrow::dictionary(arrow::int32(), arrow::large_utf8()), indices, labels_[level]);
    if (unpivoting_.allows_codes) return coded;
    ARROW_ASSIGN_OR_RAISE(const auto plain, ConvertColumn(coded, arrow::utf8(), zone_));
    return plain.values;
  }

  void PlaceCells(std::span<const int32_t> sheet_columns, const Piece& piece, Origin& made) const {
    if (sheet_columns.empty()) return;
    for (const int column : unpivoting_.kept) made.sheet_columns.push_back(sheet_columns[column]);
    made.sheet_columns.resize(schema_->num_fields(), kSheetColumnOfPart);
    for (size_t i = 0; i < piece.parts.size(); ++i) {
      if (piece.parts[i] == std::ssize(slots_)) continue;
      made.parts[i].sheet_column = sheet_columns[slots_[piece.parts[i]]];
    }
  }

  /// A bad value of a kept column spoils all parts of its row, and that of a slot only its own.
  void MoveBadValues(const Batch& batch, const Piece& piece, Batch& made) const {
    for (int64_t i = 0; i < std::ssize(piece.rows); ++i) {
      const int64_t slot = piece.parts[i];
      for (const BadValue& bad : BadValuesOf(batch, piece.rows[i])) {
        const auto kept = std::ranges::find(unpivoting_.kept, bad.column);
        const bool is_own = slot < std::ssize(slots_) && slots_[slot] == bad.column;
        if (!is_own && kept == unpivoting_.kept.end() && !bad.is_whole_row && bad.column >= 0) {
          continue;
        }
        BadValue& moved = made.bad_values.emplace_back(bad);
        moved.row = i;
        if (bad.column < 0) continue;
        moved.column =
            is_own ? schema_->num_fields() - 1 : static_cast<int>(kept - unpivoting_.kept.begin());
        if (is_own && !bad.is_whole_row) moved.error.place.column = headings_[slot].name;
      }
    }
  }

  std::shared_ptr<arrow::Schema> schema_;
  const Unpivoting& unpivoting_;
  std::vector<Heading> headings_;
  std::span<const int> slots_;  ///< The slots that this split fills.
  const TimeZone& zone_;
  arrow::ArrayVector labels_;  ///< For each level of the header, the label of each slot.
  int64_t label_bytes_ = 0;
  std::shared_ptr<arrow::Array> values_;  ///< The slots of the current batch, one after another.
};

/// A sum of the unpivoted values would count such a column twice.
void WarnOfTotals(std::span<const Heading> headings, Context& context) {
  for (const Heading& heading : headings) {
    const auto is_total = [](const std::string& text) {
      return table::LabelOf(text) == table::Label::kPlain;
    };
    const auto label = std::ranges::find_if(heading.labels, is_total);
    if (label == heading.labels.end()) continue;
    context.Say(Severity::kWarning,
                fmt::format("column {} is unpivoted like the others; --skip-columns leaves it out",
                            Quoted(*label)));
  }
}

}  // namespace

Step Unpivot(const arrow::Schema& schema, const Shaping& shaping, Unpivoting unpivoting,
             Context& context) {
  arrow::FieldVector fields;
  for (const int column : unpivoting.kept) fields.push_back(schema.field(column));
  for (const std::string& name : shaping.unpivoted_into) {
    fields.push_back(arrow::field(name, arrow::utf8()));
  }
  fields.back() = fields.back()->WithType(unpivoting.value_type);
  Step step{.schema = arrow::schema(std::move(fields))};
  step.wrap = [result = step.schema, unpivoting = std::move(unpivoting), &shaping, &context](
                  Reader input, const SplitShaping& split) -> Result<Reader> {
    const auto& headings = unpivoting.headings.empty() ? split.headings : unpivoting.headings;
    if (headings.size() > unpivoting.slots.size())
      return DataError("a split does not fit its plan");
    WarnOfTotals(headings, context);
    auto reader = std::make_unique<UnpivotingReader>(std::move(input), result, unpivoting, headings,
                                                     context.time_zone());
    ARROW_RETURN_NOT_OK(reader->MakeLabels(shaping.unpivoted_into.size() - 1));
    return reader;
  };
  return step;
}

}  // namespace rowferry::steps
