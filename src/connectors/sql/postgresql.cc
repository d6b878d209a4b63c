#include "connectors/sql/postgresql.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "core/text.h"

// PostgreSQL is reached through libpq and not through ADBC. That driver reads a numeric as text
// without its precision, and copies an integer's bits into a column of floats.

namespace rowferry::sql {
namespace postgresql {
namespace {

constexpr size_t kMaxNameBytes = 63;
/// Small pieces let the server store rows while the next are being encoded.
constexpr size_t kCopyPieceBytes = 64 << 10;

/// Whether an error is a row's fault: bad data, a constraint, a trigger, a check option or a limit.
bool IsRefusalOfRow(const Reply& reply) {
  const std::string_view state = reply.Field(PG_DIAG_SQLSTATE);
  return std::ranges::any_of(std::array{"21", "22", "23", "44", "54000", "P0001"},
                             [state](const char* start) { return state.starts_with(start); });
}

class PostgresqlDatabase final : public Database {
 public:
  PostgresqlDatabase(std::unique_ptr<Connection> connection, Access access, Context& context)
      : connection_(std::move(connection)), access_(access), context_(context) {}

  Status Execute(const std::string& statement) override { return Run(statement).status(); }

  Result<std::vector<std::vector<std::string>>> Fetch(const std::string& query) override {
    ARROW_ASSIGN_OR_RAISE(const Reply reply, Run(query));
    std::vector<std::vector<std::string>> rows(Pq().PQntuples(reply.get()));
    for (int row = 0; row < std::ssize(rows); ++row) {
      for (int column = 0; column < Pq().PQnfields(reply.get()); ++column) {
        rows[row].emplace_back(Pq().PQgetvalue(reply.get(), row, column));
      }
    }
    return rows;
  }

  Status Begin() override {
    return Execute(access_ == Access::kRead ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
                                            : "BEGIN");
  }

  [[nodiscard]] bool IsInTransaction() const override { return connection_->IsInTransaction(); }

  [[nodiscard]] std::string TablesQuery() const override {
    return "SELECT CASE WHEN pg_table_is_visible(c.oid) THEN '' ELSE nspname END, relname "
           "FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace "
           "WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT relispartition "
           "AND nspname <> 'information_schema' AND nspname !~ '^pg_'";
  }

  Result<std::optional<std::vector<Column>>> DescribeTable(const TableName& table) override {
    for (const std::string& part : table.parts) ARROW_RETURN_NOT_OK(CheckName(part));
    ARROW_ASSIGN_OR_RAISE(const auto found, FetchNames("SELECT " + RelationOf(table)));
    if (found.at(0).empty()) return std::nullopt;
    return DescribeColumns(
        table,
        "SELECT attname FROM pg_attribute a JOIN pg_type t ON t.oid = atttypid WHERE attnotnull "
        "AND NOT atthasdef AND attidentity = '' AND typdefault IS NULL AND attnum > 0 AND "
        "attrelid = " +
            RelationOf(table));
  }

  Result<std::vector<Column>> DescribeQuery(const std::string& query) override {
    ARROW_ASSIGN_OR_RAISE(const Reply reply, connection_->Describe(query));
    ARROW_RETURN_NOT_OK(reply.ToStatus());
    std::vector<Column> columns(Pq().PQnfields(reply.get()));
    for (int i = 0; i < std::ssize(columns); ++i) {
      columns[i] = DescribeColumn(Pq().PQfname(reply.get(), i), Pq().PQftype(reply.get(), i),
                                  Pq().PQfmod(reply.get(), i));
    }
    return columns;
  }

  /// A numeric without a precision gets the decimal that holds all its values, or else text.
  Status InferTypes(const Relation& rows, std::span<const int> positions,
                    std::span<const TypePointer> declared, std::span<Column> columns) override {
    std::vector<int> open;
    std::vector<std::string> measures;
    for (const int column : positions) {
      if (columns[column].type) continue;
      columns[column].is_comparable = false;
      columns[column].type = declared[column] ? declared[column] : arrow::utf8();
      if (declared[column]) continue;
      open.push_back(column);
      // NaN and the infinities have no scale, and no decimal holds them.
      measures.push_back(fmt::format(
          "coalesce(max(length(trunc(abs(c{0}))::text)), 1), "
          "coalesce(max(coalesce(scale(c{0}), 999)) FILTER (WHERE c{0} IS NOT NULL), 0)",
          column));
    }
    if (open.empty()) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(
        const auto found,
        Fetch(fmt::format("SELECT {} FROM ({}) r", fmt::join(measures, ","), rows.Select("*"))));
    for (size_t i = 0; i < open.size(); ++i) {
      const int64_t scale = std::stoll(found.at(0).at((2 * i) + 1));
      const int64_t digits = std::stoll(found.at(0).at(2 * i)) + scale;
      // The widest precision keeps the type the same when the values grow.
      const TypePointer type =
          DecimalType(digits <= 38 ? 38 : std::max<int64_t>(digits, 76), scale);
      if (!type) continue;
      columns[open[i]].type = type;
      columns[open[i]].is_comparable = true;
    }
    return Status::OK();
  }

  [[nodiscard]] std::string_view BinaryCollation() const override { return "\"C\""; }

  Result<std::unique_ptr<SplitReader>> Read(const std::string& query,
                                            std::shared_ptr<arrow::Schema> fetched) override {
    ARROW_RETURN_NOT_OK(Execute(fmt::format("COPY ({}) TO STDOUT (FORMAT binary)", query)));
    return ReadCopy(*connection_, fetched);
  }

  Status CreateTable(const TableName& table, const std::shared_ptr<arrow::Schema>& schema,
                     std::span<const int> key) override {
    for (const auto& field : schema->fields()) ARROW_RETURN_NOT_OK(CheckName(field->name()));
    return Execute(CreateTableStatement(table, *schema, key, ColumnTypeFor));
  }

  /// The lock keeps out other writers, whose rows would otherwise stay beside the new ones.
  Result<std::vector<std::string>> PrepareOverwrite(const TableName& table) override {
    ARROW_RETURN_NOT_OK(Execute(fmt::format("LOCK {} IN SHARE ROW EXCLUSIVE MODE", table.ToSql())));
    return FetchNames(
        "SELECT DISTINCT conrelid::regclass::text FROM pg_constraint WHERE conrelid <> confrelid "
        "AND confdeltype IN ('c', 'n', 'd') AND confrelid = " +
        RelationOf(table));
  }

  Status StartLoad(const Load& load) override {
    load_ = load;
    const bool is_staged = !load.ConflictClause().empty();
    copy_ =
        fmt::format("COPY {} ({}) FROM STDIN",
                    is_staged ? std::string(kStagingTable) : load.table.ToSql(), load.ColumnList());
    if (!is_staged) return Status::OK();
    ARROW_RETURN_NOT_OK(
        Execute(fmt::format("CREATE TEMPORARY TABLE {} AS SELECT {} FROM {} WITH NO DATA",
                            kStagingTable, load.ColumnList(), load.table.ToSql())));
    for (const std::string& statement : load.CreateKeysTable())
      ARROW_RETURN_NOT_OK(Execute(statement));
    move_ = fmt::format("{}", fmt::join(load.MoveStagedRows("OVERRIDING SYSTEM VALUE"), ";"));
    // With no rows staged, this checks the clause and the privileges.
    ARROW_ASSIGN_OR_RAISE(const Reply reply, connection_->Send(move_));
    if (reply.Field(PG_DIAG_SQLSTATE) == "42P10" && !load.key.empty()) {
      return UsageError("the table has no primary key or unique index on {}",
                        Printable(load.KeyList()))
          .Remedy("create one, or give --key the columns of the table's own key");
    }
    return reply.ToStatus();
  }

  Status Write(const arrow::RecordBatch& rows, const RefusalHandler& refuse) override {
    Encoders encoders;
    for (int column = 0; column < rows.num_columns(); ++column) {
      ARROW_ASSIGN_OR_RAISE(encoders.emplace_back(),
                            CopyEncoder::Make(*rows.column(column), load_.columns[column]));
    }
    return WriteRange(encoders, 0, rows.num_rows(), refuse);
  }

  Status Commit() override { return connection_->Commit(); }

 private:
  using Encoders = std::vector<std::unique_ptr<CopyEncoder>>;

  struct Refusal {
    int column = -1;
    std::string cause;
  };

  /// PostgreSQL would silently cut a longer name.
  static Status CheckName(const std::string& name) {
    if (name.size() <= kMaxNameBytes) return Status::OK();
    return UsageError("{} is longer than the {} bytes of a name in PostgreSQL", Quoted(name),
                      kMaxNameBytes)
        .Remedy("choose a shorter one; --rename does that for a column");
  }

  static std::string RelationOf(const TableName& table) {
    return fmt::format("to_regclass({})", InQuotes(table.ToSql(), '\''));
  }

  Result<Reply> Run(const std::string& statement) {
    ARROW_ASSIGN_OR_RAISE(Reply reply, connection_->Send(statement));
    ARROW_RETURN_NOT_OK(reply.ToStatus());
    return reply;
  }

  /// The server names a row only for some errors, so a refused range is halved until one row is
  /// left.
  Status WriteRange(const Encoders& encoders, int64_t begin, int64_t end,
                    const RefusalHandler& refuse) {
    ARROW_ASSIGN_OR_RAISE(std::optional<Refusal> refusal, TryRange(encoders, begin, end));
    if (!refusal) return Status::OK();
    ARROW_RETURN_NOT_OK(Execute("ROLLBACK TO rowferry; RELEASE rowferry"));
    if (end - begin == 1) return refuse(begin, refusal->column, std::move(refusal->cause));
    const int64_t middle = begin + ((end - begin) / 2);
    ARROW_RETURN_NOT_OK(WriteRange(encoders, begin, middle, refuse));
    return WriteRange(encoders, middle, end, refuse);
  }

  /// After a refusal the savepoint is still open.
  Result<std::optional<Refusal>> TryRange(const Encoders& encoders, int64_t begin, int64_t end) {
    ARROW_RETURN_NOT_OK(Execute("SAVEPOINT rowferry;" + copy_));
    std::string piece;
    for (int64_t row = begin; row < end; ++row) {
      for (int column = 0; column < std::ssize(encoders); ++column) {
        if (const char* problem = encoders[column]->Append(row, piece)) {
          ARROW_RETURN_NOT_OK(connection_->EndCopy(/*abandons=*/true));
          return Refusal{column, problem};
        }
        piece += '\t';
      }
      piece.back() = '\n';
      if (piece.size() < kCopyPieceBytes && row + 1 < end) continue;
      ARROW_RETURN_NOT_OK(connection_->PutCopyData(piece));
      piece.clear();
    }
    ARROW_ASSIGN_OR_RAISE(Reply reply, connection_->EndCopy(/*abandons=*/false));
    if (!reply.is_error() && !move_.empty()) {
      ARROW_ASSIGN_OR_RAISE(reply, connection_->Send(move_));
    }
    if (reply.is_error() && IsRefusalOfRow(reply)) return RefusalOf(reply);
    ARROW_RETURN_NOT_OK(reply.ToStatus());
    if (load_.changes_every_row()) {
      context_.Tally(Severity::kWarning, kDivertedRows, {},
                     std::max<int64_t>(end - begin - reply.changed_rows(), 0));
    }
    ARROW_RETURN_NOT_OK(Execute(move_.empty()
                                    ? "RELEASE rowferry"
                                    : fmt::format("TRUNCATE {}; RELEASE rowferry", kStagingTable)));
    return std::nullopt;
  }

  [[nodiscard]] Refusal RefusalOf(const Reply& reply) const {
    if (!load_.key.empty() && reply.Field(PG_DIAG_TABLE_NAME) == kKeysTable) {
      return {load_.key.front(), std::string(kRepeatedKey)};
    }
    Refusal refusal{.cause = "PostgreSQL refused the row: " + reply.Cause()};
    for (int column = 0; column < std::ssize(load_.columns) && refusal.column < 0; ++column) {
      const std::string& name = load_.columns[column].name;
      const std::string_view detail = reply.Field(PG_DIAG_MESSAGE_DETAIL);
      // A check on one column has this name unless it was given another.
      const std::string check = fmt::format("{}_{}_check", reply.Field(PG_DIAG_TABLE_NAME), name);
      if (reply.Field(PG_DIAG_COLUMN_NAME) == name ||
          reply.Field(PG_DIAG_CONSTRAINT_NAME) == check ||
          reply.Field(PG_DIAG_CONTEXT).contains(fmt::format(", column {}: ", name)) ||
          detail.starts_with(fmt::format("Key ({})=", name)) ||
          detail.starts_with(fmt::format("Key ({})=", InQuotes(name, '"')))) {
        refusal.column = column;
      }
    }
    return refusal;
  }

  std::unique_ptr<Connection> connection_;
  Access access_;
  Context& context_;
  Load load_;
  std::string copy_;  ///< The statement that starts to send rows.
  std::string move_;  ///< The statements that move staged rows into the table, or "".
};

}  // namespace
}  // namespace postgresql

Result<std::unique_ptr<Database>> OpenPostgresql(const std::string& url, const Login& login,
                                                 Database::Access access, Context& context) {
  ARROW_ASSIGN_OR_RAISE(auto connection, postgresql::Connection::Open(url, login, context));
  return std::make_unique<postgresql::PostgresqlDatabase>(std::move(connection), access, context);
}

}  // namespace rowferry::sql
