#include <arrow/type.h>

#include <algorithm>

#include "contract/export_records.h"
#include "contract/shaping.h"
#include "core/text.h"
#include "expressions/condition.h"
#include "types/columns.h"
#include "types/time_zone.h"
#include "wide_rows/batch_maker.h"
#include "wide_rows/inference.h"
#include "wide_rows/names.h"
#include "wide_rows/options.h"
#include "wide_rows/row.h"
#include "wide_rows/row_store.h"

namespace rowferry::wide {
namespace {

using Kind = Condition::Kind;
using Operand = Condition::Operand;

KeyRange Spanning(const KeyRange& a, const KeyRange& b) {
  const bool unbounded = a.stop.empty() || b.stop.empty();
  return {std::min(a.start, b.start), unbounded ? "" : std::max(a.stop, b.stop)};
}

bool ComparesKeyWithText(const std::vector<Operand>& operands) {
  const auto is_text = [](const Operand& operand) {
    return operand.kind == Operand::Kind::kText && operand.text.size() < kMaxKeyBytes;
  };
  return operands.size() > 1 && operands.front().text == kKeyColumn &&
         std::all_of(operands.begin() + 1, operands.end(), is_text);
}

KeyRange KeysMeetingComparison(const Condition& condition) {
  if (!ComparesKeyWithText(condition.operands)) return {};
  const std::string& text = condition.operands[1].text;
  switch (condition.kind) {
    case Kind::kEqual:
    case Kind::kIn: {
      const auto [least, greatest] =
          std::ranges::minmax_element(std::span(condition.operands).subspan(1), {}, &Operand::text);
      return {least->text, KeyAfter(greatest->text)};
    }
    case Kind::kLess:
    case Kind::kLessOrEqual:
      return {.stop = KeyAfter(text)};
    case Kind::kGreater:
    case Kind::kGreaterOrEqual:
      return {.start = text};
    case Kind::kLike:
      return KeyRange::OfPrefix(text.substr(0, text.find_first_of("%_\\")));
    default:
      return {};
  }
}

// Returns a range that holds every key that can meet `condition`. The key column must be a string.
// NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth of a condition.
KeyRange KeysMeeting(const Condition& condition) {
  if (condition.kind != Kind::kAnd && condition.kind != Kind::kOr) {
    return KeysMeetingComparison(condition);
  }
  std::optional<KeyRange> keys;
  for (const Condition& child : condition.children) {
    const KeyRange part = KeysMeeting(child);
    if (!keys) keys = part;
    keys = condition.kind == Kind::kAnd ? keys->Within(part) : Spanning(*keys, part);
  }
  return keys.value_or(KeyRange{});
}

using TypePointer = std::shared_ptr<arrow::DataType>;

/// The number of rows that are read of a live table when only its columns are asked for.
constexpr int64_t kSampleRows = 100'000;

class BatchReader final : public SplitReader {
 public:
  BatchReader(std::unique_ptr<RowReader> rows, BatchMaker maker, Place table)
      : rows_(std::move(rows)), maker_(std::move(maker)), table_(std::move(table)) {}

  Result<std::optional<Batch>> Next() override {
    if (taken_ == block_.size()) {
      block_ = {};
      taken_ = 0;
      ARROW_ASSIGN_OR_RAISE(std::optional<RowBlock> next, At(table_, rows_->Next()));
      if (!next) return std::nullopt;
      block_ = std::move(*next);
    }
    const size_t begin = taken_;
    taken_ = std::min(block_.size(), begin + maker_.max_rows());
    ARROW_ASSIGN_OR_RAISE(Batch batch, maker_.Convert(block_, begin, taken_, table_));
    return batch;
  }

 private:
  std::unique_ptr<RowReader> rows_;
  BatchMaker maker_;
  Place table_;
  RowBlock block_;
  size_t taken_ = 0;
};

Shape ChooseShape(const RowStore& store, const ScanRequest& request,
                  const ReadingSettings& settings) {
  if (settings.wants_cells || store.traits().has_versions) return Shape::kCells;
  return request.destination.Has(Ability::kWideRows) && !settings.needs_columns ? Shape::kPacked
                                                                                : Shape::kTable;
}

/// The columns of the table that the filter and the steps read.
std::vector<std::string> ColumnsRead(const ScanRequest& request) {
  std::vector<std::string> names;
  if (request.where) names = request.where->Columns();
  if (!request.shaping) return names;
  std::ranges::copy_if(request.shaping->inputs, std::back_inserter(names),
                       [](const std::string& name) { return name.contains(':'); });
  return names;
}

/// The key, and the columns that the request names.
Result<std::vector<std::string>> ListedColumns(const ScanRequest& request) {
  std::vector<std::string> wanted = request.columns;
  std::ranges::move(ColumnsRead(request), std::back_inserter(wanted));
  std::vector<std::string> names{std::string(kKeyColumn)};
  for (const std::string& name : wanted) {
    if (ToLower(Trim(name)) == kKeyColumn || std::ranges::contains(names, name)) continue;
    if (!name.contains(':')) {
      return UsageError("there is no column {}", Quoted(name))
          .Remedy("the columns are key, FAMILY:QUALIFIER, and FAMILY:* for a whole family");
    }
    names.push_back(name);
  }
  return names;
}

bool DeclaresTextKey(const ScanRequest& request, const ReadingSettings& settings) {
  const arrow::DataType* type = nullptr;
  for (const auto& declared : request.types) {
    const bool is_key = ToLower(Trim(declared.column)) == kKeyColumn;
    if (is_key || (declared.column == "*" && type == nullptr)) type = declared.type.get();
  }
  return type != nullptr && type->id() == arrow::Type::STRING && !settings.wants_cells;
}

TypePointer TextOrBytes(bool binary) { return binary ? arrow::binary() : arrow::utf8(); }

class RowSource final : public Source {
 public:
  RowSource(std::unique_ptr<RowStore> store, ScanRequest request, ReadingSettings settings,
            Context& context)
      : store_(std::move(store)),
        request_(std::move(request)),
        settings_(std::move(settings)),
        context_(context),
        shape_(ChooseShape(*store_, request_, settings_)) {}

  Status Select() {
    selection_.keys = settings_.keys;
    selection_.families = settings_.families;
    if (!request_.where) selection_.expected_rows = request_.limit;
    if (shape_ != Shape::kTable) {
      if (!settings_.binary.names.empty()) return UsageError("--binary does not apply to cells");
      return Status::OK();
    }
    if (request_.where && DeclaresTextKey(request_, settings_)) {
      selection_.keys = selection_.keys.Within(KeysMeeting(*request_.where));
    }
    if (request_.columns.empty()) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(names_, ListedColumns(request_));
    std::vector<Column> columns;
    for (const std::string& name : std::span(names_).subspan(1)) {
      ARROW_ASSIGN_OR_RAISE(columns.emplace_back(), Column::Parse(name));
    }
    selection_.columns = std::move(columns);
    return Status::OK();
  }

  Result<Plan> MakePlan() override {
    // If the sink sorts its input anyway, the regions may be read interleaved.
    Plan plan{.ordered = !request_.destination.Has(Ability::kAnyRowOrder) ||
                         !store_->traits().sorted || request_.limit.has_value(),
              .facts = {.selects_keys = true}};
    ARROW_ASSIGN_OR_RAISE(plan.splits, store_->Splits(selection_));
    if (shape_ == Shape::kCells) {
      plan.schema = CellSchema(store_->traits().has_timestamps);
    } else if (shape_ == Shape::kPacked) {
      plan.schema = PackedSchema(store_->traits().sorted && plan.ordered);
    } else {
      ARROW_RETURN_NOT_OK(PlanTable(plan));
      if (!request_.destination.Has(Ability::kWideRows)) ARROW_RETURN_NOT_OK(RecordExport(plan));
    }
    ARROW_RETURN_NOT_OK(MakerFor(plan));
    return plan;
  }

  Result<std::unique_ptr<SplitReader>> Read(const Plan& plan, size_t split) override {
    ARROW_ASSIGN_OR_RAISE(BatchMaker maker, MakerFor(plan));
    std::unique_ptr<RowReader> rows;
    if (inference_ && inference_->keeps_rows()) {
      rows = inference_->Replay(split);
    } else {
      ARROW_ASSIGN_OR_RAISE(rows, store_->Open(plan.splits[split].detail, selection_));
    }
    return std::make_unique<BatchReader>(std::move(rows), std::move(maker),
                                         store_->PlaceOf(plan.splits[split].detail));
  }

  Result<Plan> Resume(const Plan& earlier,
                      const std::map<int64_t, std::string>& last_keys) override {
    Plan plan = earlier;
    for (const auto& [split, key] : last_keys) {
      std::string& detail = plan.splits.at(split).detail;
      ARROW_ASSIGN_OR_RAISE(detail, store_->RestOf(detail, key));
    }
    return plan;
  }

  Status Describe(nlohmann::ordered_json& facts) override { return store_->Describe(facts); }

 private:
  Result<BatchMaker> MakerFor(const Plan& plan) {
    return BatchMaker::Make(shape_, plan.schema, !selection_.columns, settings_.binary, context_);
  }

  Status PlanTable(Plan& plan) {
    std::vector<TypePointer> types;
    if (selection_.columns) {
      ARROW_ASSIGN_OR_RAISE(types, DeclaredTypes());
    }
    if (types.empty() || std::ranges::contains(types, nullptr)) {
      ARROW_RETURN_NOT_OK(RunInference(plan));
      ARROW_ASSIGN_OR_RAISE(types, DeclaredTypes());
      if (!types.front()) types.front() = TextOrBytes(inference_->binary_keys());
    }
    arrow::FieldVector fields;
    for (size_t field = 0; field < names_.size(); ++field) {
      if (inference_ && field > 0) {
        ARROW_ASSIGN_OR_RAISE(types[field], FoundType(names_[field], types[field]));
      }
      fields.push_back(arrow::field(names_[field], types[field]));
    }
    plan.schema = arrow::schema(std::move(fields));
    return Status::OK();
  }

  /// `names_` also has the columns that are skipped, or that only a condition needs.
  [[nodiscard]] Result<std::vector<Column>> ExportedColumns() const {
    std::vector<Column> columns;
    for (const std::string& name : std::span(names_).subspan(1)) {
      if (request_.Skips(name)) continue;
      if (!request_.columns.empty() && !std::ranges::contains(request_.columns, name)) continue;
      ARROW_ASSIGN_OR_RAISE(columns.emplace_back(), Column::Parse(name));
    }
    std::ranges::sort(columns);
    return columns;
  }

  Status RecordExport(Plan& plan) const {
    ExportRecord record{.time_zone = context_.time_zone().name()};
    store_->Identify(record);
    if (!record.table.empty()) {
      if (inference_ && !selection_.columns) record.newest = inference_->newest();
      record.keys = settings_.keys;
      record.families = selection_.families;
      if (!request_.takes_all_columns()) {
        ARROW_ASSIGN_OR_RAISE(record.only_columns, ExportedColumns());
      }
      record.filter = settings_.row_filter;
    }
    constexpr int kKeyField = 0;
    ARROW_ASSIGN_OR_RAISE(const std::vector<bool> binary,
                          settings_.binary.Among(names_, {&kKeyField, 1}));
    for (int field = 0; field < plan.schema->num_fields(); ++field) {
      const TypePointer& type = plan.schema->field(field)->type();
      if (type->id() == arrow::Type::STRING) continue;
      std::string name = names_[field];
      if (field != kKeyField) {
        ARROW_ASSIGN_OR_RAISE(const Column column, Column::Parse(name));
        name = column.Name();
      }
      record.columns[name] = {type, binary[field] ? Encoding::kJavaBytes : Encoding::kText};
    }
    for (const auto& [from, to] : request_.renamings) {
      const Result<int> field = FindColumn(names_, from, "");
      if (field.ok()) record.stored_names[to] = names_[*field];
    }
    if (record.table.empty() && record.columns.empty() && record.stored_names.empty())
      return Status::OK();
    ExportRecords records;
    records.Add(record.ToText());
    plan.schema = records.Attach(plan.schema);
    return Status::OK();
  }

  /// Returns `names_`, followed by the other columns in `mentioned`.
  [[nodiscard]] std::vector<std::string> NamesWith(std::span<const std::string> mentioned) const {
    std::vector<std::string> names = names_;
    for (const std::string& name : mentioned) {
      if (name.contains(':') && !std::ranges::contains(names, name)) names.push_back(name);
    }
    return names;
  }

  [[nodiscard]] std::vector<std::string> TypedNames() const {
    std::vector<std::string> names;
    names.reserve(request_.types.size());
    for (const auto& [name, type, is_pinned] : request_.types) {
      using Renaming = ScanRequest::Renaming;
      const bool is_new = std::ranges::contains(request_.renamings, name, &Renaming::to) &&
                          !std::ranges::contains(request_.renamings, name, &Renaming::from);
      if (!is_new) names.push_back(name);
    }
    return names;
  }

  /// A family stays a map whatever is declared for it; the runner converts it if it can.
  [[nodiscard]] Result<std::vector<TypePointer>> DeclaredTypes() const {
    ARROW_ASSIGN_OR_RAISE(std::vector<TypePointer> types,
                          request_.TypesOf(NamesWith(TypedNames())));
    types.resize(names_.size());
    for (size_t field = 1; field < names_.size(); ++field) {
      ARROW_ASSIGN_OR_RAISE(const Column column, Column::Parse(names_[field]));
      if (column.whole_family && types[field] && types[field]->id() != arrow::Type::MAP) {
        types[field] = nullptr;
      }
    }
    return types;
  }

  Status RunInference(Plan& plan) {
    // Rejected rows do not count towards the limit.
    const bool stops_early = !request_.where && !settings_.has_rejects;
    const bool only_looks = request_.schema_only && !request_.limit;
    std::optional<int64_t> limit = stops_early ? request_.limit : std::nullopt;
    if (only_looks && store_->traits().is_live) limit = kSampleRows;
    inference_ = std::make_unique<SchemaInference>(selection_, !only_looks, context_);
    ARROW_RETURN_NOT_OK(inference_->Run(*store_, plan.splits, limit));
    const bool saw_all = !limit || inference_->rows() < *limit;
    if (saw_all && !request_.where) plan.rows = inference_->rows();
    if (!saw_all && only_looks) {
      context_.Say(Severity::kNote,
                   fmt::format("the columns are those of the first {}; --limit looks at more",
                               Counted(kSampleRows, "row")));
    }
    if (selection_.columns) return Status::OK();
    names_ = {std::string(kKeyColumn)};
    for (const auto& [column, content] : inference_->columns()) names_.push_back(column.Name());
    names_ = NamesWith(TypedNames());
    names_ = NamesWith(ColumnsRead(request_));
    return Status::OK();
  }

  /// Any name is a valid column of a sparse table, so only its likeness to another name reveals a
  /// typing error.
  Status ReportAbsence(const std::string& name, bool is_declared) {
    std::vector<std::string> others = TypedNames();
    std::ranges::copy(inference_->others(), std::back_inserter(others));
    if (selection_.columns) {
      std::erase_if(others,
                    [&](const auto& other) { return std::ranges::contains(names_, other); });
    } else {
      others = names_;
      std::erase(others, name);
    }
    const std::string nearest = Nearest(name, others);
    const std::string hint =
        nearest.empty() ? "" : fmt::format("did you mean {}?", Quoted(nearest));
    const std::string fact = fmt::format("no row that was read has a cell in {}", Quoted(name));
    if (!nearest.empty() && !is_declared) {
      return UsageError("{}", fact).Remedy(hint + " If not, give it a --type to read it as nulls");
    }
    context_.Say(Severity::kWarning, hint.empty() ? fact : fact + "; " + hint);
    return Status::OK();
  }

  Result<TypePointer> FoundType(const std::string& name, const TypePointer& declared) {
    ARROW_ASSIGN_OR_RAISE(const Column column, Column::Parse(name));
    SchemaInference::Content content;
    if (const auto found = inference_->columns().find(column);
        found != inference_->columns().end()) {
      content = found->second;
    } else if (inference_->rows() > 0) {
      ARROW_RETURN_NOT_OK(ReportAbsence(name, declared != nullptr));
    }
    if (declared) return declared;
    TypePointer values = TextOrBytes(content.binary_values);
    if (!column.whole_family) return values;
    return arrow::map(TextOrBytes(content.binary_qualifiers), values);
  }

  std::unique_ptr<RowStore> store_;
  ScanRequest request_;
  ReadingSettings settings_;
  Context& context_;
  Shape shape_;
  Selection selection_;
  std::vector<std::string> names_;  ///< The names of a table's columns, the key first.
  std::unique_ptr<SchemaInference> inference_;
};

}  // namespace

Result<std::unique_ptr<Source>> MakeRowSource(std::unique_ptr<RowStore> store, ScanRequest request,
                                              Context& context) {
  ARROW_ASSIGN_OR_RAISE(ReadingSettings settings, ReadingSettings::From(context.options()));
  auto source = std::make_unique<RowSource>(std::move(store), std::move(request),
                                            std::move(settings), context);
  ARROW_RETURN_NOT_OK(source->Select());
  return source;
}

}  // namespace rowferry::wide
