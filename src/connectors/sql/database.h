#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/sql/settings.h"
#include "contract/source.h"
#include "runtime/context.h"

// The source and the sink hold the rules that all databases share. Each kind of database implements
// Database. SQL text holds a name or a value only in quotes, as InQuotes writes them.

namespace rowferry::sql {

using TypePointer = std::shared_ptr<arrow::DataType>;

/// A reader ends a batch once it holds this many bytes or rows.
inline constexpr int64_t kBatchBytes = 2 << 20;
inline constexpr int64_t kBatchRows = 1 << 16;

// An upsert keeps one batch, and the keys of all rows so far, in temporary tables.
inline constexpr std::string_view kStagingTable = "rowferry_staging";
inline constexpr std::string_view kKeysTable = "rowferry_keys";
inline constexpr std::string_view kRepeatedKey = "an earlier row of the source has the same key";

/// Such a row counts as written, since the trigger may have put it into another table.
inline constexpr const char* kDivertedRows = "rows that a trigger or a rule kept out of the table";

/// A column of a table, or of a query's result.
struct Column {
  std::string name;
  TypePointer type;  ///< The type that reading gives. It is null until InferTypes has found it.
  /// The type in which the database's reader delivers the values, which are then converted.
  TypePointer fetched;
  std::string cast;  ///< SQL that follows the column in a SELECT list, such as "::text".
  /// The type that values are converted to before they are written, so that the database has
  /// nothing to round. If it is null, they are written as they are.
  TypePointer stored;
  bool is_required = false;  ///< It is NOT NULL, and has no default.
  int fraction_digits = -1;  ///< The most digits of a second that the column keeps, or -1 for all.
  std::string declared;      ///< The type's name in the database, where its driver needs that.
  bool is_comparable = false;  ///< The database compares these values as --where does.
};

/// A query whose columns can be selected as c0, c1 and so on, whatever their names.
struct Relation {
  [[nodiscard]] std::string Select(std::string_view list) const;

  std::string query;
  size_t width = 0;
  std::string ending;  ///< A WHERE or LIMIT clause, or "".
};

/// Says how batches go into a table.
struct Load {
  /// Returns the quoted names of the columns, with commas between them.
  [[nodiscard]] std::string ColumnList() const;
  [[nodiscard]] std::string KeyList() const;
  /// Returns an INSERT up to its values. It names the `kept` columns last.
  [[nodiscard]] std::string InsertInto() const;
  /// Returns the values for the `kept` columns, each after a comma. `key_values` is SQL for the key
  /// of the new row.
  [[nodiscard]] std::string KeptValues(std::string_view key_values) const;
  /// Returns the clause that ends an INSERT, which is empty for a plain one.
  [[nodiscard]] std::string ConflictClause() const;
  /// Whether the database reports one change for each row, unless a trigger or a rule steps in.
  [[nodiscard]] bool changes_every_row() const {
    return on_conflict.empty() && key.size() < columns.size();
  }
  /// Returns the statements that create kKeysTable, with a unique index.
  [[nodiscard]] std::vector<std::string> CreateKeysTable() const;
  /// Returns the statements that copy the rows of kStagingTable. `modifier` goes before their
  /// SELECT.
  [[nodiscard]] std::vector<std::string> MoveStagedRows(std::string_view modifier) const;

  TableName table;
  std::vector<Column> columns;  ///< The table's columns, in the order of a batch's.
  std::vector<int> key;         ///< The positions in `columns` to upsert by. It may be empty.
  std::string on_conflict;
  /// The required columns that the source lacks. A database checks them before it looks for the
  /// key, so an upsert has to repeat the values of the row that it updates.
  std::vector<std::string> kept;
};

/// Is told of each row that the database refuses, in order. `column` is -1 if the database does not
/// name one. A failure ends the load.
using RefusalHandler = std::function<Status(int64_t row, int column, std::string cause)>;

/// One connection. Destroying it rolls back what was not committed.
class Database {
 public:
  enum class Access : uint8_t { kRead, kWrite, kCreate };

  /// Chooses the kind of database by the location. With kWrite, it returns null for a file that
  /// does not exist, which only kCreate makes.
  static Result<std::unique_ptr<Database>> Open(const std::string& location, const Login& login,
                                                Access access, Context& context);

  virtual ~Database() = default;

  virtual Status Execute(const std::string& statement) = 0;
  /// Returns the text of each value of a small result, with "" for a null.
  virtual Result<std::vector<std::vector<std::string>>> Fetch(const std::string& query) = 0;
  /// Starts the one transaction of this connection. All that it reads is from one snapshot.
  virtual Status Begin() = 0;
  /// Whether that transaction is still open, as far as the database can tell.
  [[nodiscard]] virtual bool IsInTransaction() const { return true; }
  /// Returns a query for the schema, or "" for the default one, and the name of each table and
  /// view.
  [[nodiscard]] virtual std::string TablesQuery() const = 0;
  /// Returns nothing if there is no such table.
  virtual Result<std::optional<std::vector<Column>>> DescribeTable(const TableName& table) = 0;

  virtual Result<std::vector<Column>> DescribeQuery(const std::string& query) = 0;
  /// Completes the columns at `positions` whose types depend on their values. `declared` has the
  /// type that the user gave each column, or null.
  virtual Status InferTypes(const Relation& /*rows*/, std::span<const int> /*positions*/,
                            std::span<const TypePointer> /*declared*/,
                            std::span<Column> /*columns*/) {
    return Status::OK();
  }
  /// Returns the collation that compares text byte by byte.
  [[nodiscard]] virtual std::string_view BinaryCollation() const = 0;
  /// Streams a result in the types of Column::fetched. This object must outlive the reader.
  virtual Result<std::unique_ptr<SplitReader>> Read(const std::string& query,
                                                    std::shared_ptr<arrow::Schema> fetched) = 0;

  /// `key` has the positions of the primary key's columns. It may be empty.
  virtual Status CreateTable(const TableName& table, const std::shared_ptr<arrow::Schema>& schema,
                             std::span<const int> key) = 0;
  /// Called before all rows are deleted. Returns the other tables that would change with them.
  virtual Result<std::vector<std::string>> PrepareOverwrite(const TableName& table) = 0;
  virtual Status StartLoad(const Load& load) = 0;
  /// `rows` has the types of Column::stored.
  virtual Status Write(const arrow::RecordBatch& rows, const RefusalHandler& refuse) = 0;
  virtual Status Commit() = 0;

  /// Returns sorted names, in the form that --table takes.
  Result<std::vector<std::string>> ListTables();
  /// Returns the first value of each row of a small result.
  Result<std::vector<std::string>> FetchNames(const std::string& query);

 protected:
  /// Describes a table that exists. `required_query` gives the names of its required columns.
  Result<std::vector<Column>> DescribeColumns(const TableName& table,
                                              const std::string& required_query);
};

Result<std::unique_ptr<Database>> OpenPostgresql(const std::string& url, const Login& login,
                                                 Database::Access access, Context& context);
Result<std::unique_ptr<Database>> OpenSqlite(const std::string& path, Database::Access access,
                                             Context& context);
Result<std::unique_ptr<Database>> OpenAdbc(const std::string& url, const Login& login);

/// Returns a CREATE TABLE statement in which `type_of` names each column's type.
std::string CreateTableStatement(const TableName& table, const arrow::Schema& schema,
                                 std::span<const int> key,
                                 std::string (*type_of)(const TypePointer&));

/// Returns the narrowest decimal type with these digits, or null if Arrow has none.
TypePointer DecimalType(int64_t precision, int64_t scale);

}  // namespace rowferry::sql
