#include "workbook/formats/delimited/delimited.h"

#include <arrow/type.h>

#include "types/calendar.h"
#include "types/scalar_text.h"
#include "workbook/model/number_cell.h"
#include "workbook/table/sheet_inference.h"

namespace rowferry {
namespace {

struct ColumnReading {
  CellKind kind = CellKind::kText;
  Notation notation;
};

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

class TypedReader final : public BlockReader {
 public:
  /// `columns` is by position in the sheet.
  TypedReader(std::unique_ptr<BlockReader> untyped, std::vector<ColumnReading> columns,
              int32_t first_row)
      : untyped_(std::move(untyped)), columns_(std::move(columns)), first_row_(first_row) {}

  Result<std::optional<CellBlock>> Next() override {
    ARROW_ASSIGN_OR_RAISE(std::optional<CellBlock> block, untyped_->Next());
    if (!block) return block;
    for (const CellColumn& column : block->columns) {
      const bool is_typed = column.position < std::ssize(columns_) &&
                            columns_[column.position].kind != CellKind::kText;
      for (size_t row = 0; row < block->rows.size(); ++row) {
        if (column.kind[row] != CellKind::kUntypedText) continue;
        column.kind[row] = CellKind::kText;
        const std::string_view text = TrimValue(block->Text(column[row]));
        if (!is_typed || block->rows[row] < first_row_ || text.empty()) continue;
        const Cell cell = TypedCell(text, columns_[column.position]).value_or(column[row]);
        column.kind[row] = cell.kind;
        column.payload[row] = cell.payload;
      }
    }
    block->RecountKinds();
    return block;
  }

 private:
  std::unique_ptr<BlockReader> untyped_;
  std::vector<ColumnReading> columns_;
  int32_t first_row_;
};

}  // namespace

Result<std::unique_ptr<BlockReader>> ReadTypedSheet(Workbook& workbook, size_t sheet,
                                                    SheetExtras extras, const std::string& path,
                                                    Context& context) {
  ARROW_ASSIGN_OR_RAISE(TableOptions options, TableOptions::From(context.options()));
  options.area.sheet = sheet;
  options.reads_display_text = options.keeps_leading_zeros = options.skips_struck_rows = false;
  options.added_columns.clear();
  // The caller reads cells and not a table, so remarks about the table are dropped.
  Remarks unsaid;
  const ScanRequest everything;
  ARROW_ASSIGN_OR_RAISE(const InferredSheet inferred, InferSheet(workbook,
                                                                 {.options = options,
                                                                  .scan = everything,
                                                                  .area = options.area,
                                                                  .place = {.location = path},
                                                                  .remarks = unsaid,
                                                                  .on_progress = [](double) {}},
                                                                 context));
  std::vector<ColumnReading> columns(inferred.first_column);
  for (size_t i = 0; i < inferred.text_cells.size(); ++i) {
    ColumnReading& column = columns.emplace_back();
    ARROW_ASSIGN_OR_RAISE(column.notation, NotationOf(context.options(), inferred.names[i]));
    WireReader resolved(inferred.text_cells[i].notation);
    csv::ReadResolved(resolved, column.notation);
    const ColumnEvidence& evidence = inferred.text_cells[i].evidence;
    if (inferred.profiles[i].kinds.HasAny(kTextKinds)) continue;
    const auto type = evidence.Decide(inferred.names[i], column.notation.date_order, context);
    if (evidence.fits_cells()) column.kind = KindOf(*type);
  }
  extras.untyped_text = true;
  ARROW_ASSIGN_OR_RAISE(auto untyped, workbook.ReadSheet(sheet, extras));
  return std::make_unique<TypedReader>(std::move(untyped), std::move(columns),
                                       inferred.range.first.row);
}

}  // namespace rowferry
