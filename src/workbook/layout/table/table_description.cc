#include "workbook/layout/table/table_description.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>

#include "contract/export_records.h"
#include "core/text.h"
#include "types/types.h"
#include "workbook/writing/formula_text.h"

namespace rowferry::writing {
namespace {

constexpr int kMaxDecimalPlaces = 30;

/// The type of the values behind any dictionary or run-end encoding.
std::shared_ptr<arrow::DataType> ValueType(const std::shared_ptr<arrow::DataType>& type) {
  if (type->id() == arrow::Type::DICTIONARY) {
    return ValueType(static_cast<const arrow::DictionaryType&>(*type).value_type());
  }
  if (type->id() == arrow::Type::RUN_END_ENCODED) {
    return ValueType(static_cast<const arrow::RunEndEncodedType&>(*type).value_type());
  }
  return type;
}

TableColumn DescribeColumn(const arrow::Field& field, const LayoutOptions& options,
                           Styles& styles) {
  TableColumn column{.name = field.name(), .type = ValueType(field.type())};
  const arrow::DataType& type = *column.type;
  column.holds_numbers = arrow::is_numeric(type.id()) || arrow::is_decimal(type.id()) ||
                         arrow::is_temporal(type.id()) || type.id() == arrow::Type::DURATION;
  if (arrow::is_date(type.id()) && !options.date_format.empty()) {
    column.style = styles.Find({.number_format = options.date_format});
  } else if (type.id() == arrow::Type::TIMESTAMP && !options.timestamp_format.empty()) {
    column.style = styles.Find({.number_format = options.timestamp_format});
  } else if (type.id() == arrow::Type::BOOL) {
    column.style = styles.Find({.number_format = std::string(kBoolFormat)});
  } else if (arrow::is_date(type.id())) {
    column.style = styles.Find({.number_format = std::string(kDateFormat)});
  } else if (arrow::is_decimal(type.id())) {
    const int places =
        std::min(static_cast<const arrow::DecimalType&>(type).scale(), kMaxDecimalPlaces);
    column.style =
        styles.Find({.number_format = places > 0 ? "0." + std::string(places, '0') : "0"});
  } else if (type.id() == arrow::Type::TIMESTAMP) {
    column.clock = &kTimestampFormat;
  } else if (arrow::is_time(type.id())) {
    column.clock = &kTimeFormat;
  } else if (type.id() == arrow::Type::DURATION) {
    column.clock = &kDurationFormat;
  }
  if (column.clock != nullptr) column.style = styles.AddClock(*column.clock);
  return column;
}

/// Whether `column` is made by this formula or by a later one.
bool IsMadeLater(const std::string& column, std::string_view setting,
                 const LayoutOptions& options) {
  bool has_passed = false;
  for (const std::string& other : options.formulas.values) {
    has_passed = has_passed || other.ends_with(setting);
    if (has_passed && other.starts_with(column + '=')) return true;
  }
  return false;
}

Status AddFormula(std::string_view setting, SheetSettings& settings, const LayoutOptions& options,
                  std::vector<TableColumn>& columns) {
  const std::string name(setting.substr(0, setting.find('=')));
  const std::string_view text = setting.substr(std::min(name.size() + 1, setting.size()));
  if (settings.has_several_sheets()) {
    // In a template, a bare word may be a defined name.
    for (const std::string& read : ColumnsNamedIn(text, !options.has_template)) {
      if (!IsMadeLater(read, setting, options)) ARROW_RETURN_NOT_OK(settings.Find(read));
    }
  }
  if (std::ranges::contains(settings.columns(), name)) {
    return UsageError("--out-formula: there already is a column {}", Quoted(name))
        .Remedy("choose another name, or leave that column out with --columns");
  }
  if (Trim(text).empty()) return UsageError("--out-formula {} has no formula", Quoted(setting));
  settings.AddColumn(name);
  columns.push_back({.name = name, .formula = std::string(text)});
  return Status::OK();
}

/// Finds the faults of formulas before any row is read.
Status CheckFormulas(std::span<const TableColumn> columns, std::span<const std::string> names) {
  const std::vector<int32_t> positions(names.size());
  for (const TableColumn& column : columns) {
    if (column.formula.empty()) continue;
    const Status parsed = ParseColumnFormula(column.formula, {names, positions}).status();
    if (parsed.ok()) continue;
    Error error = Error::From(parsed);
    error.kind = ErrorKind::kUsage;
    return std::move(error).At({.column = column.name});
  }
  return Status::OK();
}

}  // namespace

Result<std::vector<TableColumn>> DescribeColumns(const arrow::Schema& schema,
                                                 SheetSettings& settings, Styles& styles,
                                                 const LayoutOptions& options) {
  std::vector<TableColumn> columns;
  const bool is_export = !ExportRecords(schema).records().empty();
  for (const auto& field : schema.fields()) {
    columns.push_back(DescribeColumn(*field, options, styles));
    // An export is edited and loaded back. In any other format, Excel makes 7 of a retyped 007.
    const arrow::Type::type id = field->type()->id();
    if (is_export && (IsText(id) || IsBytes(id)))
      columns.back().style = styles.Find({.number_format = "@"});
  }
  if (!columns.empty()) {
    ARROW_RETURN_NOT_OK(settings.ForEach(options.formulas, [&](std::string_view setting) {
      return AddFormula(setting, settings, options, columns);
    }));
  }
  ARROW_RETURN_NOT_OK(CheckFormulas(columns, settings.columns()));
  ARROW_RETURN_NOT_OK(
      settings.ForEach(options.number_formats, [&](std::string_view setting) -> Status {
        const size_t equals = setting.find('=');
        ARROW_ASSIGN_OR_RAISE(const int column, settings.Find(setting.substr(0, equals)));
        columns[column].style = styles.Find(
            {.number_format = std::string(setting.substr(equals + 1)), .is_format_given = true});
        columns[column].clock = nullptr;
        return Status::OK();
      }));
  return columns;
}

}  // namespace rowferry::writing
