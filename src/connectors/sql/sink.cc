#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "connectors/sql/ends.h"
#include "core/letter_case.h"
#include "core/text.h"
#include "options/common_options.h"
#include "runtime/inexact.h"
#include "storage/base/file_url.h"
#include "types/columns.h"
#include "types/convert.h"
#include "types/types.h"

namespace rowferry::sql {
namespace {

constexpr std::string_view kRowRemedy =
    "correct the source, or pass --rejects FILE to set the row aside";
constexpr std::string_view kTypeRemedy =
    "give the table's column a wider type, create the table anew with --type, or pass --rejects "
    "FILE to set the row aside";

/// Converts each batch to the table's types, and rejects what they or the database refuse.
class TableWriter final : public SplitWriter {
 public:
  /// In a dry run `database` is null, and the rows are only converted.
  TableWriter(Database* database, const Load& load, std::vector<int> key, Receipt receipt,
              Place place, Context& context)
      : database_(database),
        load_(load),
        key_(std::move(key)),
        receipt_(std::move(receipt)),
        place_(std::move(place)),
        context_(context) {}

  Status Write(const Batch& batch) override {
    Misfits misfits;
    ARROW_ASSIGN_OR_RAISE(const auto rows, Convert(batch, misfits));
    receipt_.rows += batch.num_rows();
    // The rows between two misfits go to the database together, which keeps the rejects in order.
    int64_t start = 0;
    for (auto& [row, misfit] : misfits) {
      ARROW_RETURN_NOT_OK(Send(batch, *rows, start, row));
      ARROW_RETURN_NOT_OK(
          Refuse(batch, row, misfit.column, std::move(misfit.cause), misfit.remedy));
      start = row + 1;
    }
    return Send(batch, *rows, start, batch.num_rows());
  }

  Result<Receipt> Finish() override { return receipt_; }

 private:
  struct Misfit {
    int column;
    std::string cause;
    std::string_view remedy = kRowRemedy;
  };
  using Misfits = std::map<int64_t, Misfit>;

  Result<std::shared_ptr<arrow::RecordBatch>> Convert(const Batch& batch, Misfits& misfits) const {
    arrow::ArrayVector columns = batch.rows->columns();
    arrow::FieldVector fields;
    for (int column = 0; column < std::ssize(columns); ++column) {
      const Column& target = load_.columns[column];
      const TypePointer type = target.stored ? target.stored : ValueTypeOf(columns[column]->type());
      ARROW_ASSIGN_OR_RAISE(ConvertedColumn converted,
                            At({.location = place_.location, .column = target.name},
                               ConvertColumn(columns[column], type, context_.time_zone(), {},
                                             RoundingOf(context_, target.name))));
      for (const auto& [row, cause] : converted.failures) {
        misfits.try_emplace(
            row, column, fmt::format("{}, and the table's column holds {}", cause, TypeName(*type)),
            kTypeRemedy);
      }
      columns[column] = std::move(converted.values);
      fields.push_back(arrow::field(target.name, type));
    }
    // No null equals another, so each run would add such a row again.
    for (const int column : key_) {
      if (columns[column]->null_count() == 0) continue;
      for (int64_t row = 0; row < batch.num_rows(); ++row) {
        if (columns[column]->IsNull(row)) misfits.try_emplace(row, column, "the key is null");
      }
    }
    return arrow::RecordBatch::Make(arrow::schema(std::move(fields)), batch.num_rows(),
                                    std::move(columns));
  }

  Status Send(const Batch& batch, const arrow::RecordBatch& rows, int64_t start, int64_t end) {
    if (start == end || database_ == nullptr) return Status::OK();
    Status refusal;
    const Status status = database_->Write(
        *rows.Slice(start, end - start), [&](int64_t row, int column, std::string cause) {
          refusal = Refuse(batch, start + row, column, std::move(cause));
          return refusal;
        });
    return refusal.ok() ? At(place_, status) : refusal;
  }

  Status Refuse(const Batch& batch, int64_t row, int column, std::string cause,
                std::string_view remedy = kRowRemedy) {
    --receipt_.rows;
    return context_.Reject(
        batch.Reject(row, column, {.cause = std::move(cause), .remedy = std::string(remedy)}));
  }

  Database* database_;
  const Load& load_;
  std::vector<int> key_;
  Receipt receipt_;
  Place place_;
  Context& context_;
};

/// Writes one table in one transaction, which lasts from Prepare to Commit.
class TableSink final : public Sink {
 public:
  TableSink(std::string location, SinkSettings settings, Context& context)
      : location_(std::move(location)),
        settings_(std::move(settings)),
        place_{.location = WithoutSecrets(location_)},
        context_(context) {}

  /// Fails on a wrong login or a table with rows, before the source is read.
  Status Check() { return At(place_, CheckTable()); }

  [[nodiscard]] arrow::FieldVector StoredFields() const override { return stored_fields_; }

  Result<std::string> Prepare(const TableInfo& table) override {
    ARROW_RETURN_NOT_OK(At(place_, Start(table.schema)));
    return "";
  }

  Result<std::unique_ptr<SplitWriter>> OpenWriter(const WriterTask& task) override {
    return std::make_unique<TableWriter>(settings_.is_dry_run ? nullptr : database_.get(), load_,
                                         key_, Receipt{task.split, task.attempt}, place_, context_);
  }

  Status Commit(std::span<const Receipt> /*receipts*/) override {
    if (settings_.is_dry_run) {
      database_.reset();
      return Status::OK();
    }
    ARROW_RETURN_NOT_OK(At(place_, RunStatements(settings_.after, kOutAfter)));
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
    const Status committed = database_->Commit();
    is_in_doubt_ = OutcomeOf(committed) == StepOutcome::kUnknown;
    database_.reset();
    return At(place_, committed);
  }

  std::string Abort() override {
    database_.reset();
    if (has_lost_transaction_) return "the database keeps whatever that statement committed";
    return is_in_doubt_ ? "the table has either all of the rows or none of them"
                        : "the database was not changed";
  }

 private:
  Status CheckTable() {
    ARROW_ASSIGN_OR_RAISE(
        database_, Database::Open(location_, settings_.login, Database::Access::kWrite, context_));
    if (!database_ || !settings_.before.empty()) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(const auto columns, database_->DescribeTable(settings_.table));
    if (!columns) {
      WarnOfNamesake();
      return Status::OK();
    }
    for (const Column& column : *columns) {
      // Any value can become text, so only the other types depend on how the source spells them.
      if (settings_.matches_by_position || !column.stored || !IsSpelled(*column.stored)) continue;
      stored_fields_.push_back(arrow::field(column.name, column.stored));
    }
    return CheckMayAdd();
  }

  /// The list is only for advice, so a database need not be able to give it.
  void WarnOfNamesake() {
    const std::string name = settings_.table.ToString();
    for (const std::string& other : database_->ListTables().ValueOr(std::vector<std::string>())) {
      if (FoldName(other) != FoldName(name)) continue;
      context_.Say(
          Severity::kWarning,
          fmt::format("the table {} is new, beside {}, whose name differs only in letter case",
                      Quoted(name), Quoted(other)));
    }
  }

  Status CheckMayAdd() {
    if (!settings_.key.empty() || !settings_.on_conflict.empty() || settings_.appends ||
        settings_.overwrites) {
      return Status::OK();
    }
    ARROW_ASSIGN_OR_RAISE(const bool has_rows, HasRows());
    if (!has_rows) return Status::OK();
    return IoError("the table {} has rows", Quoted(settings_.table.ToString()))
        .Remedy(
            "pass --key to update them, --append to add to them, or --overwrite to replace them");
  }

  Status Start(const std::shared_ptr<arrow::Schema>& schema) {
    const std::vector<std::string> names = schema->field_names();
    if (names.empty()) return DataError("the source has no columns");
    for (const std::string& name : settings_.key) {
      ARROW_ASSIGN_OR_RAISE(key_.emplace_back(), FindColumn(names, name, kKey.name));
    }
    if (settings_.is_dry_run) return Rehearse(names);
    if (!database_) {
      ARROW_ASSIGN_OR_RAISE(database_, Database::Open(location_, settings_.login,
                                                      Database::Access::kCreate, context_));
    }
    ARROW_RETURN_NOT_OK(database_->Begin());
    ARROW_RETURN_NOT_OK(RunStatements(settings_.before, kOutBefore));
    load_ = {.table = settings_.table, .on_conflict = settings_.on_conflict};
    ARROW_ASSIGN_OR_RAISE(auto columns, database_->DescribeTable(settings_.table));
    if (!columns) {
      // A new table needs no upsert: its primary key refuses a key that the source repeats.
      ARROW_RETURN_NOT_OK(Create(schema));
      return database_->StartLoad(load_);
    }
    ARROW_RETURN_NOT_OK(CheckMayAdd());
    ARROW_RETURN_NOT_OK(MatchColumns(names, *columns));
    if (settings_.overwrites) ARROW_RETURN_NOT_OK(DeleteRows());
    load_.key = key_;
    return database_->StartLoad(load_);
  }

  /// A dry run checks the columns and the key against the table. It can check nothing against one
  /// that is missing, or that --out-before may change.
  Status Rehearse(std::span<const std::string> names) {
    load_ = {.table = settings_.table, .on_conflict = settings_.on_conflict};
    std::optional<std::vector<Column>> columns;
    if (database_ && settings_.before.empty()) {
      ARROW_ASSIGN_OR_RAISE(columns, database_->DescribeTable(settings_.table));
    }
    if (!columns) {
      for (const std::string& name : names) load_.columns.push_back({.name = name});
      return Status::OK();
    }
    ARROW_RETURN_NOT_OK(MatchColumns(names, *columns));
    load_.key = key_;
    ARROW_RETURN_NOT_OK(database_->Begin());
    return database_->StartLoad(load_);
  }

  Status RunStatements(std::span<const std::string> statements, const Option& option) {
    for (const std::string& statement : statements) {
      ARROW_RETURN_NOT_OK(database_->Execute(statement));
      has_lost_transaction_ = !database_->IsInTransaction();
      if (has_lost_transaction_) {
        return UsageError("a statement of --{} ended the copy's transaction", option.name)
            .Remedy("leave out its COMMIT or ROLLBACK");
      }
    }
    return Status::OK();
  }

  Result<bool> HasRows() {
    ARROW_ASSIGN_OR_RAISE(const auto rows, database_->Fetch(fmt::format("SELECT 1 FROM {} LIMIT 1",
                                                                        settings_.table.ToSql())));
    return !rows.empty();
  }

  Status Create(const std::shared_ptr<arrow::Schema>& schema) {
    if (settings_.matches_by_position) {
      return IoError("there is no table {}", Quoted(settings_.table.ToString()));
    }
    for (const std::string& column : schema->field_names()) {
      if (column.contains('\0')) return DataError("{} cannot name a column", Quoted(column));
    }
    ARROW_RETURN_NOT_OK(database_->CreateTable(settings_.table, schema, key_));
    ARROW_ASSIGN_OR_RAISE(auto columns, database_->DescribeTable(settings_.table));
    if (!columns || std::ssize(*columns) != schema->num_fields()) {
      return IoError("the database did not create the table {}",
                     Quoted(settings_.table.ToString()));
    }
    load_.columns = *std::move(columns);
    return Status::OK();
  }

  Status MatchColumns(std::span<const std::string> names, const std::vector<Column>& columns) {
    const std::string table = Quoted(settings_.table.ToString());
    if (settings_.matches_by_position) {
      load_.columns = columns;
      if (names.size() == columns.size()) return Status::OK();
      return DataError("the source has {}, but the table {} has {}",
                       Counted(std::ssize(names), "column"), table, columns.size());
    }
    std::vector<std::string> own;
    own.reserve(columns.size());
    for (const Column& column : columns) own.push_back(column.name);
    std::vector<std::string> lacking(names.begin(), names.end());
    std::erase_if(lacking,
                  [&own](const std::string& name) { return FindColumn(own, name, "").ok(); });
    if (!lacking.empty()) {
      return DataError("the table {} has no column {}; it has {}", table, QuotedList(lacking),
                       QuotedList(own))
          .Remedy("pass --rename or --skip-columns, or add the column to the table");
    }
    for (const std::string& name : names) {
      ARROW_ASSIGN_OR_RAISE(const int position, FindColumn(own, name, ""));
      if (std::ranges::contains(load_.columns, own[position], &Column::name)) {
        return DataError("two columns of the source match the column {} of the table {}",
                         Quoted(own[position]), table)
            .Remedy("pass --rename or --skip-columns");
      }
      load_.columns.push_back(columns[position]);
    }
    for (const Column& column : columns) {
      const bool is_sent = std::ranges::contains(load_.columns, column.name, &Column::name);
      if (column.is_required && !is_sent && !key_.empty()) load_.kept.push_back(column.name);
    }
    return Status::OK();
  }

  /// Deleting keeps the table's grants, indexes and views, and others see the old rows until the
  /// commit.
  Status DeleteRows() {
    ARROW_ASSIGN_OR_RAISE(const auto dependents, database_->PrepareOverwrite(settings_.table));
    if (!dependents.empty()) {
      return UsageError("--overwrite would also change {}, through a foreign key",
                        QuotedList(dependents))
          .Remedy("update the rows with --key instead");
    }
    ARROW_RETURN_NOT_OK(database_->Execute("DELETE FROM " + settings_.table.ToSql()));
    ARROW_ASSIGN_OR_RAISE(const bool has_rows, HasRows());
    if (!has_rows) return Status::OK();
    return IoError("a trigger or a policy keeps rows of {} from being deleted",
                   Quoted(settings_.table.ToString()));
  }

  std::string location_;
  SinkSettings settings_;
  Place place_;
  Context& context_;
  std::unique_ptr<Database> database_;
  arrow::FieldVector stored_fields_;
  Load load_;
  std::vector<int> key_;
  bool is_in_doubt_ = false;
  bool has_lost_transaction_ = false;
};

}  // namespace

Result<std::unique_ptr<Sink>> MakeTableSink(const std::string& location, SinkSettings settings,
                                            Context& context) {
  auto sink = std::make_unique<TableSink>(location, std::move(settings), context);
  ARROW_RETURN_NOT_OK(sink->Check());
  return sink;
}

}  // namespace rowferry::sql
