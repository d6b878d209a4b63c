#include "connectors/sql/sqlite.h"

#include <arrow/array/array_primitive.h>
#include <arrow/record_batch.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <thread>
#include <utility>
#include <vector>

#include "core/text.h"
#include "types/convert.h"

// SQLite is reached directly and not through ADBC. That driver fails on a column whose kind changes
// after its first batch, rounds a long integer beside a float, cannot write decimals, and does not
// say which row was refused.

namespace rowferry::sql {
namespace sqlite {
namespace {

constexpr auto kLockPause = std::chrono::milliseconds(50);
constexpr int kMaxLockPauses = 600;
constexpr int kStepsBetweenChecks = 100'000;

class SqliteDatabase final : public Database {
 public:
  SqliteDatabase(std::string path, Access access, Context& context)
      : path_(std::move(path)), access_(access), context_(context) {}

  ~SqliteDatabase() override {
    insert_.reset();
    add_key_.reset();
    remove_key_.reset();
    Api().sqlite3_close_v2(database_);
    // A file that this run made is empty again after the rollback, unless another has used it.
    std::error_code ignored;
    if (access_ == Access::kCreate && std::filesystem::file_size(path_, ignored) == 0) {
      std::filesystem::remove(path_, ignored);
    }
  }
  SqliteDatabase(const SqliteDatabase&) = delete;
  SqliteDatabase& operator=(const SqliteDatabase&) = delete;

  Status Connect() {
    int flags = access_ == Access::kRead ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE;
    if (access_ == Access::kCreate) flags |= SQLITE_OPEN_CREATE;
    if (Api().sqlite3_open_v2(path_.c_str(), &database_, flags | SQLITE_OPEN_NOMUTEX, nullptr) !=
        SQLITE_OK) {
      return LastError(database_);
    }
    WaitForLocks(true);
    Api().sqlite3_progress_handler(
        database_, kStepsBetweenChecks,
        [](void* context) { return static_cast<Context*>(context)->CheckCancelled().ok() ? 0 : 1; },
        &context_);
    // SQLite checks foreign keys only if it is asked to.
    return Execute("PRAGMA foreign_keys = ON");
  }

  Status Execute(const std::string& statement) override {
    if (Api().sqlite3_exec(database_, statement.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK) {
      return Status::OK();
    }
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
    return LastError(database_);
  }

  Result<std::vector<std::vector<std::string>>> Fetch(const std::string& query) override {
    ARROW_ASSIGN_OR_RAISE(const Statement statement, Prepare(query));
    std::vector<std::vector<std::string>> rows;
    while (true) {
      ARROW_ASSIGN_OR_RAISE(const bool has_row, Step(statement.get()));
      if (!has_row) return rows;
      std::vector<std::string>& row = rows.emplace_back();
      for (int column = 0; column < Api().sqlite3_column_count(statement.get()); ++column) {
        const unsigned char* text = Api().sqlite3_column_text(statement.get(), column);
        row.emplace_back(text == nullptr ? "" : reinterpret_cast<const char*>(text));
      }
    }
  }

  Status Begin() override {
    if (access_ == Access::kRead) return Execute("BEGIN");
    ARROW_RETURN_NOT_OK(Execute("BEGIN IMMEDIATE"));
    // While a reader holds the file, such as this run's own source, SQLite keeps changed pages in
    // memory. It would first wait for the reader at every page.
    WaitForLocks(false);
    return Status::OK();
  }

  [[nodiscard]] bool IsInTransaction() const override {
    return Api().sqlite3_get_autocommit(database_) == 0;
  }

  [[nodiscard]] std::string TablesQuery() const override {
    return "SELECT '', name FROM sqlite_master WHERE type IN ('table', 'view') "
           "AND name NOT GLOB 'sqlite_*'";
  }

  Result<std::optional<std::vector<Column>>> DescribeTable(const TableName& table) override {
    ARROW_ASSIGN_OR_RAISE(const auto names,
                          FetchNames(fmt::format("SELECT name FROM pragma_table_info({})",
                                                 InQuotes(table.parts.back(), '\''))));
    if (names.empty()) return std::nullopt;
    return DescribeColumns(
        table, fmt::format("SELECT name FROM pragma_table_info({}) WHERE \"notnull\" AND "
                           "dflt_value IS NULL AND NOT (pk AND upper(type) = 'INTEGER')",
                           InQuotes(table.parts.back(), '\'')));
  }

  Result<std::vector<Column>> DescribeQuery(const std::string& query) override {
    ARROW_ASSIGN_OR_RAISE(const Statement statement, Prepare(query));
    std::vector<Column> columns(Api().sqlite3_column_count(statement.get()));
    for (int i = 0; i < std::ssize(columns); ++i) {
      const char* declared = Api().sqlite3_column_decltype(statement.get(), i);
      columns[i] = DescribeColumn(Api().sqlite3_column_name(statement.get(), i),
                                  declared == nullptr ? "" : declared);
    }
    return columns;
  }

  Status InferTypes(const Relation& rows, std::span<const int> positions,
                    std::span<const TypePointer> declared, std::span<Column> columns) override {
    ARROW_ASSIGN_OR_RAISE(const Statement statement,
                          Prepare(rows.Select(fmt::format("c{}", fmt::join(positions, ",c")))));
    return sqlite::InferTypes(statement.get(), positions, declared, columns, context_);
  }

  [[nodiscard]] std::string_view BinaryCollation() const override { return "BINARY"; }

  Result<std::unique_ptr<SplitReader>> Read(const std::string& query,
                                            std::shared_ptr<arrow::Schema> fetched) override {
    ARROW_ASSIGN_OR_RAISE(Statement statement, Prepare(query));
    return ReadRows(std::move(statement), fetched);
  }

  Status CreateTable(const TableName& table, const std::shared_ptr<arrow::Schema>& schema,
                     std::span<const int> key) override {
    if (const int most = Api().sqlite3_limit(database_, SQLITE_LIMIT_COLUMN, -1);
        schema->num_fields() > most) {
      return DataError("the table has {}, and SQLite holds at most {}",
                       Counted(schema->num_fields(), "column"), most)
          .Remedy("choose some with --columns");
    }
    return Execute(CreateTableStatement(table, *schema, key, ColumnTypeFor));
  }

  Result<std::vector<std::string>> PrepareOverwrite(const TableName& table) override {
    return FetchNames(fmt::format(
        "SELECT DISTINCT t.name FROM sqlite_master t, pragma_foreign_key_list(t.name) k "
        "WHERE t.type = 'table' AND k.\"table\" = {0} COLLATE NOCASE AND t.name <> {0} COLLATE "
        "NOCASE "
        "AND k.on_delete IN ('CASCADE', 'SET NULL', 'SET DEFAULT')",
        InQuotes(table.parts.back(), '\'')));
  }

  Status StartLoad(const Load& load) override {
    load_ = load;
    ARROW_ASSIGN_OR_RAISE(
        const auto triggers,
        Fetch(fmt::format(
            "SELECT 1 FROM sqlite_master WHERE type = 'trigger' AND tbl_name = {} COLLATE NOCASE",
            InQuotes(load.table.parts.back(), '\''))));
    has_triggers_ = !triggers.empty();
    const auto parameters = [](size_t count) {
      return fmt::format("{}", fmt::join(std::vector<char>(count, '?'), ","));
    };
    std::string key_parameters;
    for (const int column : load.key) {
      key_parameters += fmt::format("{}?{}", key_parameters.empty() ? "" : ",", column + 1);
    }
    // OR ABORT overrules a constraint that would silently ignore or replace a row.
    Result<Statement> insert = Prepare(fmt::format(
        "INSERT OR ABORT {} VALUES ({}{}) {}", load.InsertInto(), parameters(load.columns.size()),
        load.KeptValues(key_parameters), load.ConflictClause()));
    if (!insert.ok() && !load.key.empty() && insert.status().message().contains("ON CONFLICT")) {
      return UsageError("the table has no primary key or unique index on {}",
                        Printable(load.KeyList()))
          .Remedy("create one, or give --key the columns of the table's own key");
    }
    ARROW_ASSIGN_OR_RAISE(insert_, std::move(insert));
    if (load.key.empty()) return Status::OK();
    for (const std::string& statement : load.CreateKeysTable())
      ARROW_RETURN_NOT_OK(Execute(statement));
    ARROW_ASSIGN_OR_RAISE(add_key_, Prepare(fmt::format("INSERT INTO {} VALUES ({})", kKeysTable,
                                                        parameters(load.key.size()))));
    return Prepare(fmt::format("DELETE FROM {} WHERE ({}) = ({})", kKeysTable, load.KeyList(),
                               parameters(load.key.size())))
        .Value(&remove_key_);
  }

  Status Write(const arrow::RecordBatch& rows, const RefusalHandler& refuse) override {
    binders_.clear();
    for (int column = 0; column < rows.num_columns(); ++column) {
      const auto& values = rows.column(column);
      // This only widens, so no value can fail.
      ARROW_ASSIGN_OR_RAISE(
          ConvertedColumn widened,
          ConvertColumn(values, BindableType(values->type()), context_.time_zone()));
      if (!widened.failures.empty()) return DataError("{}", widened.failures.front().cause);
      WarnOfNegativeZeros(*widened.values, load_.columns[column]);
      ARROW_ASSIGN_OR_RAISE(binders_.emplace_back(),
                            Binder::Make(std::move(widened.values), load_.columns[column]));
    }
    for (int64_t row = 0; row < rows.num_rows(); ++row) ARROW_RETURN_NOT_OK(WriteRow(row, refuse));
    return Status::OK();
  }

  Status Commit() override {
    WaitForLocks(true);
    return Execute("COMMIT");
  }

 private:
  void WaitForLocks(bool waits) {
    const auto pause = [](void* context, int pauses) {
      std::this_thread::sleep_for(kLockPause);
      return pauses < kMaxLockPauses && static_cast<Context*>(context)->CheckCancelled().ok() ? 1
                                                                                              : 0;
    };
    Api().sqlite3_busy_handler(database_, waits ? +pause : nullptr, &context_);
  }

  Result<Statement> Prepare(const std::string& text) {
    sqlite3_stmt* statement = nullptr;
    if (Api().sqlite3_prepare_v2(database_, text.c_str(), -1, &statement, nullptr) != SQLITE_OK) {
      return LastError(database_);
    }
    return Statement(statement);
  }

  /// Returns the message if a constraint refuses the row, and otherwise nothing.
  Result<std::optional<std::string>> Apply(sqlite3_stmt* statement) {
    const int code = Api().sqlite3_step(statement);
    std::optional<std::string> refusal;
    if (code != SQLITE_DONE) {
      // A trigger may have rolled back the whole transaction, which must then not go on.
      const bool is_of_row =
          (code == SQLITE_CONSTRAINT || code == SQLITE_MISMATCH) && IsInTransaction();
      if (!is_of_row) return LastError(database_);
      refusal = Api().sqlite3_errmsg(database_);
    }
    Api().sqlite3_reset(statement);
    return refusal;
  }

  Result<std::optional<std::string>> ApplyToKey(sqlite3_stmt* statement, int64_t row) {
    for (int i = 0; i < std::ssize(load_.key); ++i)
      binders_[load_.key[i]]->Bind(row, statement, i + 1);
    return Apply(statement);
  }

  /// A trigger's RAISE(FAIL) keeps what the statement has done so far, so a savepoint undoes that.
  Result<std::optional<std::string>> Insert() {
    if (!has_triggers_) return Apply(insert_.get());
    ARROW_RETURN_NOT_OK(Execute("SAVEPOINT rowferry"));
    ARROW_ASSIGN_OR_RAISE(std::optional<std::string> refusal, Apply(insert_.get()));
    if (!refusal && load_.changes_every_row() && Api().sqlite3_changes(database_) == 0) {
      context_.Tally(Severity::kWarning, kDivertedRows, {});
    }
    ARROW_RETURN_NOT_OK(
        Execute(refusal ? "ROLLBACK TO rowferry; RELEASE rowferry" : "RELEASE rowferry"));
    return refusal;
  }

  void WarnOfNegativeZeros(const arrow::Array& values, const Column& column) {
    if (values.type_id() != arrow::Type::DOUBLE || !TurnsTextIntoNumbers(column.declared)) return;
    const auto is_negative_zero = [](std::optional<double> value) {
      return value == 0.0 && std::signbit(*value);
    };
    const auto& numbers = static_cast<const arrow::DoubleArray&>(values);
    context_.Tally(Severity::kWarning, "negative zeros, which SQLite stores as 0",
                   {.column = column.name},
                   std::count_if(numbers.begin(), numbers.end(), is_negative_zero));
  }

  Status WriteRow(int64_t row, const RefusalHandler& refuse) {
    // The key is bound first, because a binder's text lasts only until its next call.
    std::optional<std::string> repeat;
    if (add_key_) {
      ARROW_ASSIGN_OR_RAISE(repeat, ApplyToKey(add_key_.get(), row));
    }
    if (repeat) return refuse(row, load_.key.front(), std::string(kRepeatedKey));
    for (int column = 0; column < std::ssize(binders_); ++column) {
      if (const char* problem = binders_[column]->Bind(row, insert_.get(), column + 1)) {
        return RefuseRow(row, column, problem, refuse);
      }
    }
    ARROW_ASSIGN_OR_RAISE(const auto refusal, Insert());
    if (!refusal) return Status::OK();
    int named = -1;
    for (int column = 0; column < std::ssize(load_.columns); ++column) {
      if (refusal->ends_with('.' + load_.columns[column].name)) named = column;
    }
    return RefuseRow(row, named, "SQLite refused the row: " + Printable(*refusal), refuse);
  }

  /// A later row may have the key of a refused one.
  Status RefuseRow(int64_t row, int column, std::string cause, const RefusalHandler& refuse) {
    if (remove_key_) ARROW_RETURN_NOT_OK(ApplyToKey(remove_key_.get(), row));
    return refuse(row, column, std::move(cause));
  }

  std::string path_;
  Access access_;
  Context& context_;
  sqlite3* database_ = nullptr;
  Load load_;
  bool has_triggers_ = false;
  std::vector<std::unique_ptr<Binder>> binders_;
  Statement insert_;
  Statement add_key_;  ///< It is null unless rows are upserted.
  Statement remove_key_;
};

}  // namespace

const Libsqlite& Api() {
  static const Libsqlite library("libsqlite3.so.0");
  return library;
}

Status LastError(sqlite3* database) {
  if (Api().sqlite3_errcode(database) == SQLITE_INTERRUPT) {
    return Error{.kind = ErrorKind::kCancelled, .cause = "interrupted"};
  }
  return IoError("SQLite says: {}", Printable(Api().sqlite3_errmsg(database)));
}

Result<bool> Step(sqlite3_stmt* statement) {
  const int code = Api().sqlite3_step(statement);
  if (code == SQLITE_ROW || code == SQLITE_DONE) return code == SQLITE_ROW;
  return LastError(Api().sqlite3_db_handle(statement));
}

}  // namespace sqlite

Result<std::unique_ptr<Database>> OpenSqlite(const std::string& path, Database::Access access,
                                             Context& context) {
  ARROW_RETURN_NOT_OK(sqlite::Api().Check());
  if (path.empty()) return UsageError("the URL names no file").Remedy("write sqlite://PATH");
  // SQLite gives a meaning to relative names such as ":memory:" and "file:...".
  std::error_code ignored;
  const std::filesystem::path file = std::filesystem::absolute(path, ignored);
  if (!std::filesystem::exists(file, ignored)) {
    if (access == Database::Access::kRead) return IoError("there is no such file");
    if (access == Database::Access::kWrite) return nullptr;
  }
  auto database = std::make_unique<sqlite::SqliteDatabase>(file, access, context);
  ARROW_RETURN_NOT_OK(database->Connect());
  return database;
}

}  // namespace rowferry::sql
