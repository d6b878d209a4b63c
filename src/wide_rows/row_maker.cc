#include "wide_rows/row_maker.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_nested.h>
#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <simdjson.h>

#include <algorithm>
#include <map>

#include "core/columns.h"
#include "core/common_options.h"
#include "core/source_marks.h"
#include "core/text.h"
#include "core/values/parse.h"
#include "core/values/types.h"
#include "wide_rows/options.h"
#include "wide_rows/packing.h"

namespace rowferry::wide {
namespace {

/// What HBase adds to the key, family, qualifier and value of a cell when it weighs it.
constexpr size_t kCellOverhead = 24;

int FieldNamed(const arrow::Schema& schema, std::string_view name) {
  for (int field = 0; field < schema.num_fields(); ++field) {
    if (ToLower(Trim(schema.field(field)->name())) == name) return field;
  }
  return -1;
}

std::string TextOfJson(const std::string& json) {
  if (!json.starts_with('"')) return json;
  simdjson::dom::parser parser;
  std::string_view text;
  return parser.parse(json).get(text) == simdjson::SUCCESS ? std::string(text) : json;
}

/// One 12.5 among whole numbers would change the bytes of them all, and no reader could tell.
Status CheckTypesDeclared(const arrow::Schema& schema, const std::vector<bool>& binary,
                          const Options& options) {
  if (!HasMark(schema, kFoundTypesMark)) return Status::OK();
  const std::vector<std::string> names = schema.field_names();
  ARROW_ASSIGN_OR_RAISE(const ScanRequest request, ScanRequest::FromOptions(options));
  ARROW_ASSIGN_OR_RAISE(const auto declared, request.ConfinedTo(names).TypesOf(names));
  for (int column = 0; column < schema.num_fields(); ++column) {
    if (!binary[column] || declared[column]) continue;
    return UsageError(
               "--out-binary: the bytes of {} depend on its type, which the source does not store",
               Quoted(names[column]))
        .Remedy(fmt::format("declare it, as with --type {}",
                            Quoted(names[column] + '=' + TypeName(*schema.field(column)->type()))));
  }
  return Status::OK();
}

}  // namespace

/// The work on one batch.
class RowMaker::Conversion {
 public:
  Conversion(const RowMaker& maker, const Batch& batch)
      : maker_(maker), batch_(batch), fields_(batch.rows->num_columns()) {}

  Result<MadeRows> Run() && {
    for (int field = 0; field < std::ssize(fields_); ++field) ARROW_RETURN_NOT_OK(Encode(field));
    for (int64_t row = 0; row < batch_.num_rows(); ++row) ARROW_RETURN_NOT_OK(AddRow(row));
    EndRow();
    for (auto& [row, refused] : refused_) made_.refused.push_back(std::move(refused));
    return std::move(made_);
  }

 private:
  struct Field {
    std::shared_ptr<arrow::BinaryArray> bytes;
    std::shared_ptr<arrow::BinaryArray> qualifiers;  ///< Of a family, whose entries `bytes` has.
    std::shared_ptr<arrow::MapArray> map;
  };

  void Refuse(int64_t row, int field, Error error) {
    if (!refused_.contains(row)) refused_.emplace(row, batch_.Reject(row, field, std::move(error)));
  }

  std::shared_ptr<arrow::BinaryArray> Hold(const ConvertedColumn& column) {
    made_.rows.Hold(column.values);
    return std::static_pointer_cast<arrow::BinaryArray>(column.values);
  }

  Status Encode(int field) {
    const std::shared_ptr<arrow::Array> values = batch_.rows->column(field);
    if (std::ranges::any_of(maker_.targets_, [&](const Target& target) {
          return target.field == field && target.column.whole_family;
        })) {
      return EncodeFamily(field, std::static_pointer_cast<arrow::MapArray>(values));
    }
    ConvertedColumn column;
    if (field == maker_.timestamp_) {
      ARROW_ASSIGN_OR_RAISE(column, Milliseconds(values));
      timestamps_ = column.values;
    } else {
      ARROW_ASSIGN_OR_RAISE(column, EncodeColumn(values, maker_.encodings_[field], zone()));
      fields_[field].bytes = Hold(column);
    }
    for (const auto& [row, cause] : column.failures) Refuse(row, field, DataError("{}", cause));
    return Status::OK();
  }

  Status EncodeFamily(int field, const std::shared_ptr<arrow::MapArray>& map) {
    ARROW_ASSIGN_OR_RAISE(const auto keys, EncodeColumn(map->keys(), Encoding::kText, zone()));
    ARROW_ASSIGN_OR_RAISE(const auto items,
                          EncodeColumn(map->items(), maker_.encodings_[field], zone()));
    fields_[field] = {.bytes = Hold(items), .qualifiers = Hold(keys), .map = map};
    const std::span starts(map->raw_value_offsets(), map->length() + 1);
    for (const auto& [entry, cause] : items.failures) {
      const int64_t row = std::ranges::upper_bound(starts, entry) - starts.begin() - 1;
      if (row >= 0 && row < map->length()) Refuse(row, field, DataError("{}", cause));
    }
    return Status::OK();
  }

  [[nodiscard]] Result<ConvertedColumn> Milliseconds(
      const std::shared_ptr<arrow::Array>& values) const {
    const bool is_time = values->type_id() == arrow::Type::TIMESTAMP;
    return ConvertColumn(
        values, is_time ? arrow::timestamp(arrow::TimeUnit::MILLI, "UTC") : arrow::int64(), zone());
  }

  [[nodiscard]] const TimeZone& zone() const { return maker_.context_->time_zone(); }

  /// Empty if the row is refused for its key.
  std::string_view Key(int64_t row) {
    std::string_view key;
    std::string joined;
    for (const int& field : maker_.key_fields_) {
      if (fields_[field].bytes->IsNull(row)) {
        Refuse(row, field, DataError("the row key is null"));
        return {};
      }
      key = fields_[field].bytes->GetView(row);
      if (maker_.key_fields_.size() == 1) break;
      if (&field != maker_.key_fields_.data()) joined += maker_.key_separator_;
      joined += key;
    }
    if (maker_.key_fields_.size() > 1) key = made_.rows.Keep(std::move(joined));
    if (!key.empty() && key.size() <= kMaxKeyBytes) return key;
    Refuse(row, maker_.key_fields_.front(),
           key.empty()
               ? DataError("the row key is empty")
               : DataError("the row key has {}, and HBase allows {}",
                           Counted(std::ssize(key), "byte"), Counted(kMaxKeyBytes, "byte")));
    return {};
  }

  Status AddRow(int64_t row) {
    const std::string_view key = Key(row);
    if (key.empty()) {
      ++made_.unknown_rejects;
      return Status::OK();
    }
    // Neighbouring cells of one key make one row.
    if (maker_.shape_ != Shape::kCells || key != open_key_) EndRow();
    const size_t earlier = made_.rows.open_cells().size();
    if (maker_.shape_ == Shape::kPacked) {
      ARROW_RETURN_NOT_OK(UnpackCells(fields_[1].bytes->GetView(row), made_.rows));
    } else if (maker_.shape_ == Shape::kCells) {
      AddCell(row);
    } else {
      for (const Target& target : maker_.targets_) AddColumn(row, target);
    }
    Check(row, key, made_.rows.open_cells().subspan(earlier));
    if (refused_.contains(row)) {
      made_.rows.KeepOpenCells(earlier);
      made_.rejected_keys.emplace_back(key);
    } else if (open_key_.empty()) {
      open_key_ = key;
      open_number_ = row;
    }
    return Status::OK();
  }

  void EndRow() {
    if (open_key_.empty()) return;
    if (maker_.shape_ == Shape::kCells) SortCells(made_.rows.open_cells());
    made_.rows.EndRow(std::exchange(open_key_, {}), open_number_);
  }

  void AddColumn(int64_t row, const Target& target) {
    const Field& field = fields_[target.field];
    Cell cell = target.column.AsCell();
    int64_t begin = row;
    int64_t end = row + 1;
    if (field.map) {
      begin = field.map->value_offset(row);
      end = field.map->IsNull(row) ? begin : begin + field.map->value_length(row);
    }
    for (int64_t entry = begin; entry < end; ++entry) {
      if (field.bytes->IsNull(entry)) continue;
      if (field.map) cell.qualifier = field.qualifiers->GetView(entry);
      cell.value = field.bytes->GetView(entry);
      made_.rows.AddCell(cell);
    }
  }

  void AddCell(int64_t row) {
    // A text file cannot tell an empty qualifier or value from a null, and a cell has no nulls.
    const auto bytes = [&](int field) {
      return fields_[field].bytes->IsNull(row) ? "" : fields_[field].bytes->GetView(row);
    };
    Cell cell{bytes(maker_.family_), bytes(maker_.qualifier_), bytes(maker_.value_)};
    if (cell.family.contains('\\')) {
      cell.family = made_.rows.Keep(Unescape(cell.family).value_or(std::string(cell.family)));
    }
    if (timestamps_ && timestamps_->IsValid(row)) {
      cell.timestamp = timestamps_->data()->GetValues<int64_t>(1)[row];
    }
    if (cell.timestamp < 0) Refuse(row, maker_.timestamp_, DataError("the timestamp is negative"));
    made_.rows.AddCell(cell);
  }

  void Check(int64_t row, std::string_view key, std::span<Cell> cells) {
    SortCells(cells);
    const Cell* previous = nullptr;
    for (const Cell& cell : cells) {
      const auto refuse = [&](Error&& error) {
        Refuse(row, -1, std::move(error).At(PlaceOfCell(key, cell)));
      };
      const size_t size = kCellOverhead + key.size() + cell.family.size() + cell.qualifier.size() +
                          cell.value.size();
      if (cell.family.empty() || cell.family.size() > kMaxFamilyBytes) {
        refuse(DataError("the name of a column family has 1 to {} bytes", kMaxFamilyBytes));
      } else if (size > maker_.most_cell_bytes_) {
        refuse(DataError("the cell has {}, and the limit is {}",
                         Counted(static_cast<int64_t>(size), "byte"),
                         Counted(static_cast<int64_t>(maker_.most_cell_bytes_), "byte"))
                   .Remedy("if the servers allow more, raise hbase.client.keyvalue.maxsize"));
      } else if (previous != nullptr && CompareColumns(*previous, cell) == 0) {
        refuse(DataError("the row has two values for this column"));
      }
      previous = &cell;
    }
  }

  const RowMaker& maker_;
  const Batch& batch_;
  std::vector<Field> fields_;
  std::shared_ptr<arrow::Array> timestamps_;
  std::map<int64_t, RejectedRow> refused_;
  MadeRows made_;
  std::string_view open_key_;
  int64_t open_number_ = 0;
};

Result<RowMaker> RowMaker::Make(std::shared_ptr<arrow::Schema> schema, Context& context,
                                size_t most_cell_bytes) {
  RowMaker maker(std::move(schema), context, most_cell_bytes);
  if (IsPacked(*maker.schema_)) {
    maker.shape_ = Shape::kPacked;
    maker.key_fields_ = {0};
  } else {
    if (maker.FindCellFields()) maker.shape_ = Shape::kCells;
    ARROW_RETURN_NOT_OK(maker.FindKey());
  }
  ARROW_ASSIGN_OR_RAISE(const std::vector<bool> binary,
                        BinaryColumns(context.options(), kOutBinary, maker.schema_->field_names(),
                                      maker.key_fields_));
  ARROW_RETURN_NOT_OK(CheckTypesDeclared(*maker.schema_, binary, context.options()));
  for (const bool java : binary) {
    maker.encodings_.push_back(java ? Encoding::kJavaBytes : Encoding::kText);
  }
  if (maker.shape_ == Shape::kTable) ARROW_RETURN_NOT_OK(maker.MapColumns());
  return maker;
}

bool RowMaker::FindCellFields() {
  const int family = FieldNamed(*schema_, "family");
  const int qualifier = FieldNamed(*schema_, "qualifier");
  const int timestamp = FieldNamed(*schema_, "timestamp");
  const int value = FieldNamed(*schema_, "value");
  if (context_->options().Has(kOutFamily) || schema_->num_fields() != (timestamp < 0 ? 4 : 5) ||
      std::min({FieldNamed(*schema_, kKeyColumn), family, qualifier, value}) < 0) {
    return false;
  }
  family_ = family;
  qualifier_ = qualifier;
  timestamp_ = timestamp;
  value_ = value;
  return true;
}

Status RowMaker::FindKey() {
  const std::vector<std::string> names = schema_->field_names();
  for (const std::string& name : context_->options().List(kKey)) {
    ARROW_ASSIGN_OR_RAISE(key_fields_.emplace_back(), FindColumn(names, name, kKey.name));
  }
  if (key_fields_.empty()) key_fields_ = {FieldNamed(*schema_, kKeyColumn)};
  if (key_fields_.front() < 0) {
    return UsageError("each row needs a row key")
        .Remedy("pass --key with one or more of " + QuotedList(names));
  }
  if (timestamp_ >= 0 && std::ranges::contains(key_fields_, timestamp_)) {
    return UsageError("the timestamp of a cell cannot be part of its key")
        .Remedy("pass --out-family to store these rows as a table");
  }
  ARROW_ASSIGN_OR_RAISE(key_separator_, BytesOf(context_->options(), kOutKeySeparator));
  return Status::OK();
}

Result<Column> RowMaker::ColumnFor(const arrow::Field& field) const {
  const std::string& name = field.name();
  if (name.contains(':') && !name.starts_with(':')) {
    ARROW_ASSIGN_OR_RAISE(Column column, Column::Parse(name));
    if (column.whole_family && field.type()->id() != arrow::Type::MAP) {
      return UsageError("the column {} stands for a whole family, but is not a map", Quoted(name));
    }
    return column;
  }
  const std::string family = context_->options().Text(kOutFamily);
  if (family.empty()) {
    return UsageError("the column {} has no column family", Quoted(name))
        .Remedy("pass --out-family, or --rename it to FAMILY:QUALIFIER");
  }
  return Column{.family = family, .qualifier = name};
}

Status RowMaker::MapColumns() {
  for (int field = 0; field < schema_->num_fields(); ++field) {
    const arrow::DataType* type = schema_->field(field)->type().get();
    // The parts of a joined key could not be told apart again, so they are stored as well.
    if (key_fields_ != std::vector{field} || context_->options().Flag(kOutStoreKey)) {
      ARROW_ASSIGN_OR_RAISE(Column column, ColumnFor(*schema_->field(field)));
      if (column.whole_family) {
        if (std::ranges::contains(key_fields_, field)) return UsageError("a map cannot be a key");
        type = static_cast<const arrow::MapType*>(type)->item_type().get();
      }
      targets_.push_back({std::move(column), field});
    }
    ARROW_RETURN_NOT_OK(
        At({.column = schema_->field(field)->name()}, CheckEncodable(*type, encodings_[field])));
  }
  std::ranges::sort(targets_, {}, &Target::column);
  const auto repeat = std::ranges::adjacent_find(targets_, {}, &Target::column);
  if (repeat == targets_.end()) return Status::OK();
  return UsageError("two columns would be stored as {}", Quoted(repeat->column.Name()))
      .Remedy("--rename one of them");
}

std::vector<Column> RowMaker::columns() const {
  std::vector<Column> columns;
  columns.reserve(targets_.size());
  for (const Target& target : targets_) columns.push_back(target.column);
  return columns;
}

Result<std::string> RowMaker::KeyOf(const RejectedRow& row) const {
  std::string key;
  for (const int& field : key_fields_) {
    if (std::cmp_greater_equal(field, row.values.size()) || row.values[field] == "null") return "";
    if (&field != key_fields_.data()) key += key_separator_;
    ARROW_ASSIGN_OR_RAISE(const auto parser,
                          TextParser::Make(schema_->field(field)->type(), context_->time_zone()));
    if (parser->Append(TextOfJson(row.values[field])).has_value()) return "";
    ARROW_ASSIGN_OR_RAISE(const auto value, parser->Finish());
    ARROW_ASSIGN_OR_RAISE(const auto encoded,
                          EncodeColumn(value, encodings_[field], context_->time_zone()));
    key += static_cast<const arrow::BinaryArray&>(*encoded.values).GetView(0);
  }
  return key;
}

Result<MadeRows> RowMaker::Convert(const Batch& batch) const {
  ARROW_ASSIGN_OR_RAISE(MadeRows made, Conversion(*this, batch).Run());
  for (const RejectedRow& row : batch.rejected) {
    ARROW_ASSIGN_OR_RAISE(std::string key, KeyOf(row));
    if (key.empty() || key.size() > kMaxKeyBytes) {
      ++made.unknown_rejects;
    } else {
      made.rejected_keys.push_back(std::move(key));
    }
  }
  return made;
}

}  // namespace rowferry::wide
