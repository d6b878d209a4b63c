#include "connectors/sql/database.h"

#include <arrow/type.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "core/text.h"

namespace rowferry::sql {

std::string Relation::Select(std::string_view list) const {
  std::vector<std::string> aliases(width);
  for (size_t i = 0; i < width; ++i) aliases[i] = fmt::format("c{}", i);
  // The line break ends any comment in the query's last line.
  return fmt::format("WITH rowferry_rows({}) AS ({}\n) SELECT {} FROM rowferry_rows{}",
                     fmt::join(aliases, ","), query, list, ending);
}

std::string Load::ColumnList() const {
  std::string list;
  for (const Column& column : columns)
    list += (list.empty() ? "" : ",") + InQuotes(column.name, '"');
  return list;
}

std::string Load::KeyList() const {
  std::string list;
  for (const int column : key)
    list += (list.empty() ? "" : ",") + InQuotes(columns[column].name, '"');
  return list;
}

std::string Load::InsertInto() const {
  std::string list = ColumnList();
  for (const std::string& name : kept) list += ',' + InQuotes(name, '"');
  return fmt::format("INTO {} ({})", table.ToSql(), list);
}

std::string Load::KeptValues(std::string_view key_values) const {
  std::string values;
  for (const std::string& name : kept) {
    values += fmt::format(",(SELECT {} FROM {} WHERE ({}) = ({}))", InQuotes(name, '"'),
                          table.ToSql(), KeyList(), key_values);
  }
  return values;
}

std::string Load::ConflictClause() const {
  if (key.empty()) return on_conflict;
  std::vector<std::string> changes;
  for (int column = 0; column < std::ssize(columns); ++column) {
    if (std::ranges::contains(key, column)) continue;
    changes.push_back(fmt::format("{0} = excluded.{0}", InQuotes(columns[column].name, '"')));
  }
  if (changes.empty()) return fmt::format("ON CONFLICT ({}) DO NOTHING", KeyList());
  return fmt::format("ON CONFLICT ({}) DO UPDATE SET {}", KeyList(), fmt::join(changes, ","));
}

std::vector<std::string> Load::CreateKeysTable() const {
  if (key.empty()) return {};
  return {fmt::format("CREATE TEMPORARY TABLE {} AS SELECT {} FROM {} WHERE 1 = 0", kKeysTable,
                      KeyList(), table.ToSql()),
          fmt::format("CREATE UNIQUE INDEX {0}_index ON {0} ({1})", kKeysTable, KeyList())};
}

std::vector<std::string> Load::MoveStagedRows(std::string_view modifier) const {
  std::vector<std::string> statements;
  if (!key.empty()) {
    statements.push_back(
        fmt::format("INSERT INTO {} SELECT {} FROM {}", kKeysTable, KeyList(), kStagingTable));
  }
  std::vector<std::string> staged_key;
  staged_key.reserve(key.size());
  for (const int column : key) {
    staged_key.push_back(fmt::format("{}.{}", kStagingTable, InQuotes(columns[column].name, '"')));
  }
  // Without a WHERE clause, some parsers take the ON of ON CONFLICT for that of a join.
  statements.push_back(fmt::format(
      "INSERT {} {} SELECT {}{} FROM {} WHERE 1 = 1 {}", InsertInto(), modifier, ColumnList(),
      KeptValues(fmt::format("{}", fmt::join(staged_key, ","))), kStagingTable, ConflictClause()));
  return statements;
}

Result<std::unique_ptr<Database>> Database::Open(const std::string& location, const Login& login,
                                                 Access access, Context& context) {
  const size_t end = location.find("://");
  if (end == std::string::npos) return OpenSqlite(location, access, context);
  const std::string scheme = ToLower(location.substr(0, end));
  if (scheme == "sqlite") return OpenSqlite(location.substr(end + 3), access, context);
  if (scheme == "adbc") return OpenAdbc(location, login);
  return OpenPostgresql(scheme + location.substr(end), login, access, context);
}

Result<std::vector<std::string>> Database::ListTables() {
  ARROW_ASSIGN_OR_RAISE(auto rows, Fetch(TablesQuery()));
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (std::vector<std::string>& parts : rows) {
    std::erase(parts, "");
    names.push_back(TableName{std::move(parts)}.ToString());
  }
  std::ranges::sort(names);
  return names;
}

Result<std::vector<std::string>> Database::FetchNames(const std::string& query) {
  ARROW_ASSIGN_OR_RAISE(auto rows, Fetch(query));
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (std::vector<std::string>& row : rows) names.push_back(std::move(row.front()));
  return names;
}

Result<std::vector<Column>> Database::DescribeColumns(const TableName& table,
                                                      const std::string& required_query) {
  ARROW_ASSIGN_OR_RAISE(auto columns, DescribeQuery("SELECT * FROM " + table.ToSql()));
  ARROW_ASSIGN_OR_RAISE(const auto required, FetchNames(required_query));
  for (Column& column : columns) column.is_required = std::ranges::contains(required, column.name);
  return columns;
}

std::string CreateTableStatement(const TableName& table, const arrow::Schema& schema,
                                 std::span<const int> key,
                                 std::string (*type_of)(const TypePointer&)) {
  std::vector<std::string> parts;
  parts.reserve(schema.num_fields() + 1);
  for (const auto& field : schema.fields()) {
    parts.push_back(fmt::format("{} {}", InQuotes(field->name(), '"'), type_of(field->type())));
  }
  std::vector<std::string> key_names;
  key_names.reserve(key.size());
  for (const int column : key) key_names.push_back(InQuotes(schema.field(column)->name(), '"'));
  if (!key.empty()) parts.push_back(fmt::format("PRIMARY KEY ({})", fmt::join(key_names, ", ")));
  return fmt::format("CREATE TABLE {} ({})", table.ToSql(), fmt::join(parts, ", "));
}

TypePointer DecimalType(int64_t precision, int64_t scale) {
  if (precision < 1 || precision > arrow::Decimal256Type::kMaxPrecision) return nullptr;
  const bool is_narrow = precision <= arrow::Decimal128Type::kMaxPrecision;
  return (is_narrow ? arrow::decimal128 : arrow::decimal256)(static_cast<int32_t>(precision),
                                                             static_cast<int32_t>(scale));
}

}  // namespace rowferry::sql
