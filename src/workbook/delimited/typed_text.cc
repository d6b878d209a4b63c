#include "workbook/delimited/typed_text.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include "core/columns.h"
#include "core/common_options.h"
#include "core/scan_request.h"
#include "core/values/calendar.h"
#include "core/values/scalar_text.h"

namespace rowferry {
namespace {

CellKind KindOf(const arrow::DataType& type) {
  switch (type.id()) {
    case arrow::Type::BOOL:
      return CellKind::kBool;
    case arrow::Type::INT64:
      return CellKind::kInteger;
    case arrow::Type::DOUBLE:
      return CellKind::kNumber;
    case arrow::Type::DATE32:
      return CellKind::kDate;
    case arrow::Type::TIMESTAMP:
      return CellKind::kDateTime;
    case arrow::Type::TIME64:
      return CellKind::kTime;
    default:
      return CellKind::kText;
  }
}

std::optional<Cell> NumberCell(std::string_view text, const Notation& notation) {
  std::string plain;
  if (!ToPlainNumber(text, notation, plain)) return std::nullopt;
  double real = 0;
  if (int64_t whole = 0; ReadInteger(plain, whole) == nullptr) {
    return Cell{CellKind::kInteger, static_cast<uint64_t>(whole)};
  }
  if (ReadDouble(plain, real) != nullptr) return std::nullopt;
  return Cell::Of(CellKind::kNumber, real);
}

}  // namespace

std::optional<Cell> TypedCell(std::string_view text, const ColumnReading& column) {
  if (kNumberKinds.Has(column.kind)) return NumberCell(text, column.notation);
  if (column.kind == CellKind::kBool) {
    bool value = false;
    if (ReadBool(text, value) != nullptr) return std::nullopt;
    return Cell{CellKind::kBool, value ? 1U : 0U};
  }
  Moment moment;
  if (ReadMoment(text, column.notation, moment) != nullptr) return std::nullopt;
  constexpr int64_t kSerialOf1970 = 25'569;
  const auto days = static_cast<double>(moment.days ? *moment.days + kSerialOf1970 : 0);
  return Cell::Of(column.kind,
                  days + (static_cast<double>(moment.nanos.value_or(0)) / kNanosPerDay));
}

Result<std::vector<bool>> DeclaredAsText(std::span<const std::string> names,
                                         const Options& options) {
  ARROW_ASSIGN_OR_RAISE(ScanRequest request, ScanRequest::FromOptions(options));
  // Other files may have the other columns.
  std::erase_if(request.types, [&names](const ScanRequest::DeclaredType& declared) {
    return declared.column != "*" && !FindColumn(names, declared.column, kType.name).ok();
  });
  ARROW_ASSIGN_OR_RAISE(const auto types, request.TypesOf(names));
  std::vector<bool> is_text;
  is_text.reserve(types.size());
  for (const auto& type : types) is_text.push_back(type && arrow::is_string(type->id()));
  return is_text;
}

void DecideColumns(csv::Survey& survey, std::span<const std::string> names,
                   std::span<ColumnReading> columns, Context& context) {
  const Notation given = columns.front().notation;
  const std::vector<char> marks = survey.SettleNumbers(given.decimal_mark, context);
  const std::vector<DateOrder> orders = csv::SettleDates(survey.columns, given.date_order);
  for (size_t i = 0; i < columns.size(); ++i) {
    ColumnReading& column = columns[i];
    column.notation.decimal_mark = marks[i];
    column.notation.date_order = orders[i];
    const auto type = survey.columns[i].Decide(names[i], orders[i], context);
    if (survey.columns[i].fits_cells()) column.kind = KindOf(*type);
  }
}

}  // namespace rowferry
