#include "text/delimited/fixed_cells.h"

#include <arrow/array/array_base.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>

#include "text/delimited/inference.h"
#include "types/format.h"
#include "types/lattice.h"
#include "types/parse.h"
#include "types/scalar_text.h"
#include "types/types.h"

namespace rowferry {

Result<FixedCell> FixedCell::OfText(std::string_view text, const Place& place, char delimiter,
                                    Context& context) {
  if (TrimValue(text).empty()) return FixedCell();
  ARROW_ASSIGN_OR_RAISE(const Notation given, NotationOf(context.options(), ""));
  csv::InferredSchema inferred{.columns = {ColumnEvidence()},
                               .path = place.location,
                               .names = {ColumnLetters(place.sheet_column)},
                               .delimiter = delimiter};
  inferred.columns.front().AddField(TrimValue(text), given, place.row);
  const Notation notation = inferred.ResolveNotations({&given, 1}, context).front();
  const auto type = inferred.columns.front().InferType(given.date_order).type;
  FixedCell cell{.type = TypeName(*arrow::utf8()), .text = std::string(text)};
  ARROW_ASSIGN_OR_RAISE(const auto parser, TextParser::Make(type, context.time_zone(), notation));
  if (parser->Append(text)) return cell;
  ARROW_ASSIGN_OR_RAISE(const auto parsed, parser->Finish());
  ARROW_ASSIGN_OR_RAISE(const auto formatter, ValueFormatter::Make(*parsed));
  formatter->AppendText(0, cell.value);
  cell.type = TypeName(*type);
  return cell;
}

void FixedCell::WarnIfNull(const Place& place, Context& context) const {
  if (!type.empty()) return;
  context.Tally(Severity::kWarning, "cells without a value that cell() reads as null", place);
}

Status FixedCellTypes::Add(std::span<const FixedCell> cells) {
  for (size_t i = 0; i < std::min(cells.size(), types_.size()); ++i) {
    if (cells[i].type.empty()) continue;
    ARROW_ASSIGN_OR_RAISE(const auto type, ParseType(cells[i].type));
    const bool is_exact = arrow::is_integer(type->id()) || arrow::is_decimal(type->id());
    if (is_exact && !IsExactAsDouble(cells[i].value)) has_long_numbers_[i] = true;
    const auto is_same = [&type](const auto& other) { return type->Equals(*other); };
    if (std::ranges::none_of(types_[i], is_same)) types_[i].push_back(type);
  }
  return Status::OK();
}

std::shared_ptr<arrow::DataType> FixedCellTypes::TypeOf(size_t cell) const {
  auto type = CommonType(types_[cell], {.negative = true, .long_numbers = has_long_numbers_[cell]});
  return type && type->id() != arrow::Type::NA ? type : arrow::utf8();
}

std::vector<std::string> FixedCellTypes::TypeNames() const {
  std::vector<std::string> names;
  names.reserve(types_.size());
  for (size_t i = 0; i < types_.size(); ++i) names.push_back(TypeName(*TypeOf(i)));
  return names;
}

std::vector<std::string> FixedCellTypes::TextsOf(std::span<const FixedCell> cells) const {
  std::vector<std::string> texts;
  for (size_t i = 0; i < std::min(cells.size(), types_.size()); ++i) {
    texts.push_back(IsText(TypeOf(i)->id()) ? cells[i].text : cells[i].value);
  }
  return texts;
}

}  // namespace rowferry
