#include "workbook/delimited/typed_text.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include "core/scan_request.h"
#include "core/values/calendar.h"
#include "core/values/scalar_text.h"
#include "workbook/number_cell.h"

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

std::optional<Cell> CellOfNumber(std::string_view text, const Notation& notation) {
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
  if (kNumberKinds.Has(column.kind)) return CellOfNumber(text, column.notation);
  if (column.kind == CellKind::kBool) {
    bool value = false;
    if (ReadBool(text, value) != nullptr) return std::nullopt;
    return Cell{CellKind::kBool, value ? 1U : 0U};
  }
  Moment moment;
  if (ReadMoment(text, column.notation, moment) != nullptr) return std::nullopt;
  const auto days = static_cast<double>(moment.days ? *moment.days + kDaysBefore1970 : 0);
  return Cell::Of(column.kind,
                  days + (static_cast<double>(moment.nanos.value_or(0)) / kNanosPerDay));
}

Result<std::vector<ColumnRequest>> RequestsOf(std::span<const std::string> names,
                                              const Options& options) {
  ARROW_ASSIGN_OR_RAISE(const ScanRequest request, ScanRequest::FromOptions(options));
  // Other files may have the other columns.
  ARROW_ASSIGN_OR_RAISE(const auto types, request.ConfinedTo(names).TypesOf(names));
  std::vector<ColumnRequest> requests(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    requests[i] = {.is_text = types[i] && arrow::is_string(types[i]->id()),
                   .is_settled = types[i] || request.Skips(names[i])};
  }
  return requests;
}

void DecideColumns(csv::Survey& survey, std::span<const std::string> names,
                   std::span<const ColumnRequest> requests, std::span<ColumnReading> columns,
                   Context& context) {
  const Notation given = columns.front().notation;
  const std::vector<char> marks = survey.SettleNumbers(given.decimal_mark, context);
  const std::vector<DateOrder> orders = csv::SettleDates(survey.columns, given.date_order);
  for (size_t i = 0; i < columns.size(); ++i) {
    ColumnReading& column = columns[i];
    column.notation.decimal_mark = marks[i];
    column.notation.date_order = orders[i];
    const ColumnEvidence& evidence = survey.columns[i];
    const auto type = requests[i].is_settled ? evidence.Judge(orders[i]).type
                                             : evidence.Decide(names[i], orders[i], context);
    if (evidence.fits_cells()) column.kind = KindOf(*type);
  }
}

}  // namespace rowferry
