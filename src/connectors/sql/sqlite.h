#pragma once

#include <arrow/type_fwd.h>
#include <sqlite3.h>

#include <memory>
#include <span>
#include <string>

#include "connectors/sql/database.h"
#include "core/shared_library.h"

namespace rowferry::sql::sqlite {

// Defined in sqlite.cc.

struct Libsqlite : SharedLibrary {
  using SharedLibrary::SharedLibrary;

  ROWFERRY_IMPORT(sqlite3_bind_blob64);
  ROWFERRY_IMPORT(sqlite3_bind_double);
  ROWFERRY_IMPORT(sqlite3_bind_int64);
  ROWFERRY_IMPORT(sqlite3_bind_null);
  ROWFERRY_IMPORT(sqlite3_bind_text64);
  ROWFERRY_IMPORT(sqlite3_busy_handler);
  ROWFERRY_IMPORT(sqlite3_changes);
  ROWFERRY_IMPORT(sqlite3_limit);
  ROWFERRY_IMPORT(sqlite3_close_v2);
  ROWFERRY_IMPORT(sqlite3_column_blob);
  ROWFERRY_IMPORT(sqlite3_column_bytes);
  ROWFERRY_IMPORT(sqlite3_column_count);
  ROWFERRY_IMPORT(sqlite3_column_decltype);
  ROWFERRY_IMPORT(sqlite3_column_double);
  ROWFERRY_IMPORT(sqlite3_column_int64);
  ROWFERRY_IMPORT(sqlite3_column_name);
  ROWFERRY_IMPORT(sqlite3_column_text);
  ROWFERRY_IMPORT(sqlite3_column_type);
  ROWFERRY_IMPORT(sqlite3_db_handle);
  ROWFERRY_IMPORT(sqlite3_errcode);
  ROWFERRY_IMPORT(sqlite3_errmsg);
  ROWFERRY_IMPORT(sqlite3_exec);
  ROWFERRY_IMPORT(sqlite3_finalize);
  ROWFERRY_IMPORT(sqlite3_open_v2);
  ROWFERRY_IMPORT(sqlite3_prepare_v2);
  ROWFERRY_IMPORT(sqlite3_progress_handler);
  ROWFERRY_IMPORT(sqlite3_reset);
  ROWFERRY_IMPORT(sqlite3_step);
  ROWFERRY_IMPORT(sqlite3_get_autocommit);
};

const Libsqlite& Api();

struct Finalizer {
  void operator()(sqlite3_stmt* statement) const { Api().sqlite3_finalize(statement); }
};
using Statement = std::unique_ptr<sqlite3_stmt, Finalizer>;

/// Returns the last error of a connection.
Status LastError(sqlite3* database);
/// Returns whether the statement has another row.
Result<bool> Step(sqlite3_stmt* statement);

// Defined in sqlite_values.cc.

/// Whether a column of this type, in lower case, stores any number as an integer or a double.
bool TurnsTextIntoNumbers(std::string_view declared);
/// `declared` is the type in CREATE TABLE, which SQLite does not enforce. It may be empty.
Column DescribeColumn(std::string name, std::string_view declared);
/// Returns the type in which Binder stores numbers as numbers, and bytes as a blob.
TypePointer BindableType(const TypePointer& type);
/// Returns the type that a new table declares for such a column.
std::string ColumnTypeFor(const TypePointer& type);

/// Reads all rows of `statement`, which selects the columns at `positions`, to find their types.
Status InferTypes(sqlite3_stmt* statement, std::span<const int> positions,
                  std::span<const TypePointer> declared, std::span<Column> columns,
                  Context& context);
Result<std::unique_ptr<SplitReader>> ReadRows(Statement statement,
                                              const std::shared_ptr<arrow::Schema>& fetched);

/// Gives the values of one array to a statement's parameter.
class Binder {
 public:
  static Result<std::unique_ptr<Binder>> Make(std::shared_ptr<arrow::Array> values,
                                              const Column& column);

  virtual ~Binder() = default;
  /// Returns why SQLite would change the value, or null. The value is bound until the next call.
  virtual const char* Bind(int64_t row, sqlite3_stmt* statement, int parameter) = 0;
};

}  // namespace rowferry::sql::sqlite
