#include "wide_rows/row_maker.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_nested.h>
#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <simdjson.h>

#include <algorithm>
#include <map>

#include "contract/source_facts.h"
#include "core/text.h"
#include "options/common_options.h"
#include "types/columns.h"
#include "types/parse.h"
#include "types/time_zone.h"
#include "types/types.h"
#include "wide_rows/row.h"

namespace rowferry::wide {
namespace {

/// The bytes that HBase adds to the key, family, qualifier and value when it computes a cell's
/// size.
constexpr size_t kCellOverhead = 24;
constexpr int64_t kCellsThatShowEncoding = 1000;
constexpr std::string_view kEncodingRemedy =
    "pass --type value=string if the cells are plain text, or else --type key=binary --type "
    "qualifier=binary --type value=binary";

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

/// Refuses to encode an inferred type as Java's bytes. One 12.5 among whole numbers would change
/// the bytes of them all, and no reader could tell.
Status CheckTypeKnown(const arrow::Field& field, const FieldEncoder& encoder) {
  if (encoder.encoding == Encoding::kText || !encoder.has_found_type || encoder.exported_type) {
    return Status::OK();
  }
  return UsageError(
             "--out-binary: the bytes of {} depend on its type, which the source does not store",
             Quoted(field.name()))
      .Remedy(fmt::format("declare it, as with --type {}",
                          Quoted(field.name() + '=' + TypeName(*field.type()))));
}

Status CheckRenamedAlike(std::span<const ExportRecord> exports) {
  std::map<std::string_view, std::string_view> stored_names;
  for (const ExportRecord& record : exports) {
    for (const auto& [name, stored] : record.stored_names) {
      if (stored_names.emplace(name, stored).first->second == stored) continue;
      return DataError("the files were exported with different columns renamed to {}", Quoted(name))
          .Remedy("load them one by one");
    }
  }
  return Status::OK();
}

}  // namespace

/// Converts one batch.
class RowMaker::Conversion {
 public:
  Conversion(const RowMaker& maker, const Batch& batch)
      : maker_(maker), batch_(batch), fields_(batch.rows->num_columns()) {}

  Result<MadeRows> Run() && {
    for (int field = 0; field < std::ssize(fields_); ++field) ARROW_RETURN_NOT_OK(Encode(field));
    if (!maker_.unsure_fields_.empty() && batch_.num_rows() > 0) {
      ARROW_RETURN_NOT_OK(DecodeUnsureFields());
    }
    for (int64_t row = 0; row < batch_.num_rows(); ++row) ARROW_RETURN_NOT_OK(AddRow(row));
    EndRow();
    for (auto& [row, refused] : refused_) made_.refused.push_back(std::move(refused));
    return std::move(made_);
  }

 private:
  struct Field {
    std::shared_ptr<arrow::BinaryArray> bytes;
    /// For a whole family, the qualifiers of the entries in `bytes`.
    std::shared_ptr<arrow::BinaryArray> qualifiers;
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
      ARROW_ASSIGN_OR_RAISE(const ConvertedColumn map, maker_.encoders_[field].Retype(values));
      RefuseFailures(field, map);
      return EncodeFamily(field, std::static_pointer_cast<arrow::MapArray>(map.values));
    }
    ConvertedColumn column;
    if (field == maker_.timestamp_) {
      ARROW_ASSIGN_OR_RAISE(column, Milliseconds(values));
      timestamps_ = column.values;
    } else {
      ARROW_ASSIGN_OR_RAISE(column, maker_.encoders_[field].Encode(values));
      fields_[field].bytes = Hold(column);
    }
    RefuseFailures(field, column);
    return Status::OK();
  }

  void RefuseFailures(int field, const ConvertedColumn& column) {
    std::string remedy;
    if (maker_.encoders_[field].exported_type) {
      remedy = std::string(IsBytes(maker_.encoders_[field].exported_type->id())
                               ? kBase64Remedy
                               : "correct it, or pass --rejects FILE to leave its row as it is");
    } else if (std::ranges::contains(maker_.unsure_fields_, field)) {
      remedy = "spell it in Base64, as the cells before it are";
    }
    for (const auto& [row, cause] : column.failures) {
      Refuse(row, field, DataError("{}", cause).Remedy(remedy));
    }
  }

  [[nodiscard]] CellEncoding EncodingOfRow(int64_t row) const {
    const auto text = [&](int field) -> std::optional<std::string_view> {
      if (!std::ranges::contains(maker_.unsure_fields_, field)) return std::nullopt;
      return fields_[field].bytes->IsNull(row) ? "" : fields_[field].bytes->GetView(row);
    };
    return GuessEncoding(
        {text(maker_.key_fields_.front()), text(maker_.qualifier_), text(maker_.value_)});
  }

  [[nodiscard]] Result<CellEncoding> FindQuoting() const {
    bool has_plain = false;
    bool has_base64 = false;
    for (int64_t row = 0; row < std::min(batch_.num_rows(), kCellsThatShowEncoding); ++row) {
      const CellEncoding cell_encoding = EncodingOfRow(row);
      has_plain |= cell_encoding == CellEncoding::kPlain;
      has_base64 |= cell_encoding >= CellEncoding::kProbablyBase64;
    }
    // Base64 that happens to look like a fraction or a boolean was parsed as one, and its original
    // text is lost.
    const bool is_reformatted = std::ranges::any_of(maker_.unsure_fields_, [&](int field) {
      const arrow::Type::type id = batch_.rows->column(field)->type_id();
      return id == arrow::Type::DOUBLE || id == arrow::Type::BOOL;
    });
    if (has_plain && !has_base64) return CellEncoding::kPlain;
    if (has_base64 && !has_plain && !is_reformatted) return CellEncoding::kBase64;
    return DataError("it is not clear whether the cells are plain text or a backup's Base64")
        .At(batch_.origin.table)
        .Remedy(std::string(kEncodingRemedy));
  }

  Status DecodeUnsureFields() {
    if (*maker_.cell_encoding_ == CellEncoding::kUnknown) {
      ARROW_ASSIGN_OR_RAISE(*maker_.cell_encoding_, FindQuoting());
    }
    if (*maker_.cell_encoding_ == CellEncoding::kPlain) {
      for (int64_t row = 0; row < batch_.num_rows(); ++row) {
        if (EncodingOfRow(row) != CellEncoding::kBase64) continue;
        Refuse(row, -1,
               DataError("the cell looks like Base64, but those before it are plain text")
                   .Remedy(std::string(kEncodingRemedy)));
      }
      return Status::OK();
    }
    for (const int field : maker_.unsure_fields_) {
      ARROW_ASSIGN_OR_RAISE(const ConvertedColumn bytes, DecodeBase64Column(fields_[field].bytes));
      fields_[field].bytes = Hold(bytes);
      RefuseFailures(field, bytes);
    }
    return Status::OK();
  }

  Status EncodeFamily(int field, const std::shared_ptr<arrow::MapArray>& map) {
    ARROW_ASSIGN_OR_RAISE(const auto keys, EncodeColumn(map->keys(), Encoding::kText, zone()));
    ARROW_ASSIGN_OR_RAISE(const auto items,
                          EncodeColumn(map->items(), maker_.encoders_[field].encoding, zone()));
    made_.rows.Hold(map);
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

  /// Returns the row's key, or "" if the row is refused because of its key.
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
    KeyValue cell = target.column.AsCell();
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
    KeyValue cell{bytes(maker_.family_), bytes(maker_.qualifier_), bytes(maker_.value_)};
    if (cell.family.contains('\\')) {
      cell.family = made_.rows.Keep(Unescape(cell.family).value_or(std::string(cell.family)));
    }
    if (timestamps_ && timestamps_->IsValid(row)) {
      cell.timestamp = timestamps_->data()->GetValues<int64_t>(1)[row];
    }
    if (cell.timestamp < 0) Refuse(row, maker_.timestamp_, DataError("the timestamp is negative"));
    made_.rows.AddCell(cell);
  }

  void Check(int64_t row, std::string_view key, std::span<KeyValue> cells) {
    SortCells(cells);
    const KeyValue* previous = nullptr;
    for (const KeyValue& cell : cells) {
      const auto refuse = [&](Error&& error) {
        Refuse(row, -1, std::move(error).At(PlaceOfCell(key, cell)));
      };
      const size_t size = kCellOverhead + key.size() + cell.family.size() + cell.qualifier.size() +
                          cell.value.size();
      if (cell.family.empty() || cell.family.size() > kMaxFamilyBytes) {
        refuse(DataError("the name of a column family has 1 to {} bytes", kMaxFamilyBytes));
      } else if (size > maker_.max_cell_bytes_) {
        refuse(DataError("the cell has {}, and the limit is {}",
                         Counted(static_cast<int64_t>(size), "byte"),
                         Counted(static_cast<int64_t>(maker_.max_cell_bytes_), "byte"))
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

Result<RowMaker> RowMaker::Make(std::shared_ptr<arrow::Schema> schema, const SourceFacts& facts,
                                const WritingSettings& settings, Context& context,
                                size_t max_cell_bytes) {
  RowMaker maker(std::move(schema), context, max_cell_bytes);
  maker.source_facts_ = facts;
  maker.settings_ = settings;
  if (IsPacked(*maker.schema_)) {
    maker.shape_ = Shape::kPacked;
    maker.key_fields_ = {0};
  } else {
    if (maker.FindCellFields()) maker.shape_ = Shape::kCells;
    if (maker.shape_ == Shape::kTable && settings.follows_exports) {
      ARROW_ASSIGN_OR_RAISE(maker.exports_, ExportRecord::Of(*maker.schema_));
      ARROW_RETURN_NOT_OK(CheckRenamedAlike(maker.exports_));
    }
    ARROW_RETURN_NOT_OK(maker.FindKey());
  }
  ARROW_RETURN_NOT_OK(maker.MakeEncoders());
  if (maker.shape_ == Shape::kCells) maker.FindUnsureFields();
  if (maker.shape_ == Shape::kTable) ARROW_RETURN_NOT_OK(maker.MapColumns());
  return maker;
}

Status RowMaker::MakeEncoders() {
  ARROW_ASSIGN_OR_RAISE(const std::vector<bool> binary,
                        settings_.binary.Among(schema_->field_names(), key_fields_));
  ARROW_ASSIGN_OR_RAISE(const std::vector<bool> is_found,
                        ColumnsOfFoundType(*schema_, source_facts_, context_->options()));
  // A sheet has no instants, so the export turned them into the wall-clock times of its zone.
  if (!exports_.empty() && !settings_.has_given_time_zone) {
    ARROW_ASSIGN_OR_RAISE(export_zone_, TimeZone::Find(exports_.front().time_zone));
  }
  for (int field = 0; field < schema_->num_fields(); ++field) {
    encoders_.push_back({.encoding = binary[field] ? Encoding::kJavaBytes : Encoding::kText,
                         .has_found_type = is_found[field],
                         .is_key = std::ranges::contains(key_fields_, field),
                         .is_from_export = !exports_.empty(),
                         .zone = export_zone_ ? export_zone_.get() : &context_->time_zone()});
    if (!exports_.empty()) ARROW_RETURN_NOT_OK(FollowExports(field, binary[field]));
    ARROW_RETURN_NOT_OK(CheckTypeKnown(*schema_->field(field), encoders_.back()));
  }
  return Status::OK();
}

Status RowMaker::FollowExports(int field, bool is_named_binary) {
  FieldEncoder& encoder = encoders_[field];
  if (is_named_binary && !encoder.has_found_type) return Status::OK();
  const arrow::Field& column = *schema_->field(field);
  std::string name(kKeyColumn);
  if (const Result<Column> stored = ColumnFor(column); stored.ok()) {
    // A stored column that is chosen as the key keeps the form that the export recorded for that
    // column.
    const auto has_it = [&](const auto& record) { return record.columns.contains(stored->Name()); };
    if (key_fields_ != std::vector{field} || column.name().contains(':') ||
        std::ranges::any_of(exports_, has_it)) {
      name = stored->Name();
    }
  } else if (key_fields_ != std::vector{field}) {
    return stored.status();
  }
  const ExportRecord::ColumnForm* form = nullptr;
  for (const ExportRecord& record : exports_) {
    const auto found = record.columns.find(name);
    if (found == record.columns.end()) continue;
    if (form != nullptr &&
        (form->encoding != found->second.encoding || !form->type->Equals(*found->second.type))) {
      return DataError("the files were exported with different types or encodings of {}",
                       Quoted(name))
          .Remedy("load them one by one");
    }
    form = &found->second;
  }
  if (form == nullptr) return Status::OK();
  // If the source or an option has fixed a column's type, its text is formatted by that type and
  // not by the exported one.
  const bool is_text = form->encoding == Encoding::kText && !IsBytes(form->type->id()) &&
                       form->type->id() != arrow::Type::MAP;
  if (is_text && !encoder.has_found_type && !column.type()->Equals(*form->type))
    return Status::OK();
  encoder.exported_type = form->type;
  if (!is_named_binary) encoder.encoding = form->encoding;
  return Status::OK();
}

void RowMaker::FindUnsureFields() {
  if (key_fields_ != std::vector{FieldNamed(*schema_, kKeyColumn)}) return;
  for (const int field : {key_fields_.front(), qualifier_, value_}) {
    if (encoders_[field].has_found_type) {
      unsure_fields_.push_back(field);
    } else if (!IsBytes(schema_->field(field)->type()->id())) {
      // A backup has bytes in all three fields, so these cells are not a backup.
      unsure_fields_.clear();
      return;
    }
  }
}

bool RowMaker::FindCellFields() {
  const int family = FieldNamed(*schema_, "family");
  const int qualifier = FieldNamed(*schema_, "qualifier");
  const int timestamp = FieldNamed(*schema_, "timestamp");
  const int value = FieldNamed(*schema_, "value");
  if (settings_.family || schema_->num_fields() != (timestamp < 0 ? 4 : 5) ||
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
  for (const std::string& name : settings_.key_columns) {
    ARROW_ASSIGN_OR_RAISE(key_fields_.emplace_back(), FindColumn(names, name, kKey.name));
  }
  if (key_fields_.empty()) {
    const auto renamed = std::ranges::find(
        names, kKeyColumn, [this](const std::string& name) { return StoredName(name); });
    key_fields_ = {renamed != names.end() ? static_cast<int>(renamed - names.begin())
                                          : FieldNamed(*schema_, kKeyColumn)};
  }
  if (key_fields_.front() < 0) {
    return UsageError("each row needs a row key")
        .Remedy("pass --key with one or more of " + QuotedList(names));
  }
  if (timestamp_ >= 0 && std::ranges::contains(key_fields_, timestamp_)) {
    return UsageError("the timestamp of a cell cannot be part of its key")
        .Remedy("pass --out-family to store these rows as a table");
  }
  key_separator_ = settings_.key_separator;
  return Status::OK();
}

std::string_view RowMaker::StoredName(const std::string& name) const {
  for (const ExportRecord& record : exports_) {
    const auto found = record.stored_names.find(name);
    if (found != record.stored_names.end()) return found->second;
  }
  return name;
}

Result<Column> RowMaker::ColumnFor(const arrow::Field& field) const {
  const std::string& name = field.name();
  if (name.contains(':') && !name.starts_with(':')) return Column::Parse(name);
  const std::string family = settings_.family.value_or("");
  if (const std::string_view stored = StoredName(name); stored != name && stored != kKeyColumn) {
    ARROW_ASSIGN_OR_RAISE(Column column, Column::Parse(stored));
    // Another family shows that the column is meant to move.
    if (family.empty() || family == column.family) return column;
  }
  if (family.empty()) {
    return UsageError("the column {} has no column family", Quoted(name))
        .Remedy("pass --out-family, or --rename it to FAMILY:QUALIFIER");
  }
  return Column{.family = family, .qualifier = name};
}

Status RowMaker::MapColumns() {
  for (int field = 0; field < schema_->num_fields(); ++field) {
    const arrow::DataType* type = encoders_[field].exported_type.get();
    if (type == nullptr) type = schema_->field(field)->type().get();
    // The parts of a joined key could not be told apart again, so they are stored as well.
    if (key_fields_ != std::vector{field} || settings_.stores_key) {
      ARROW_ASSIGN_OR_RAISE(Column column, ColumnFor(*schema_->field(field)));
      if (column.whole_family) {
        if (type->id() != arrow::Type::MAP) {
          return UsageError("the column {} stands for a whole family, but is not a map",
                            Quoted(schema_->field(field)->name()));
        }
        if (std::ranges::contains(key_fields_, field)) return UsageError("a map cannot be a key");
        type = static_cast<const arrow::MapType*>(type)->item_type().get();
      }
      targets_.push_back({std::move(column), field});
    }
    ARROW_RETURN_NOT_OK(At({.column = schema_->field(field)->name()},
                           CheckEncodable(*type, encoders_[field].encoding)));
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

const FieldEncoder* RowMaker::EncoderOf(const KeyValue& cell) const {
  const auto before = [](const KeyValue& a, const KeyValue& b) { return CompareColumns(a, b) < 0; };
  const auto as_cell = [](const Target& target) { return target.column.AsCell(); };
  for (const Target& target : std::ranges::equal_range(targets_, cell, before, as_cell)) {
    if (!target.column.whole_family) return &encoders_[target.field];
  }
  const KeyValue family{.family = cell.family};
  for (const Target& target : std::ranges::equal_range(targets_, family, before, as_cell)) {
    if (target.column.whole_family) return &encoders_[target.field];
  }
  return nullptr;
}

bool RowMaker::ComesBackAsNull(const KeyValue& stored) const {
  return stored.value.empty() && !exports_.empty() && source_facts_.infers_types;
}

bool RowMaker::KeySurvives(std::string_view key) const {
  return key_fields_.size() > 1 || encoders_[key_fields_.front()].Survives(key);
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
    ARROW_ASSIGN_OR_RAISE(ConvertedColumn encoded, encoders_[field].Encode(value));
    if (std::ranges::contains(unsure_fields_, field) && *cell_encoding_ != CellEncoding::kPlain) {
      if (*cell_encoding_ == CellEncoding::kUnknown) return "";
      ARROW_ASSIGN_OR_RAISE(encoded, DecodeBase64Column(encoded.values));
    }
    if (encoded.values->IsNull(0)) return "";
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
