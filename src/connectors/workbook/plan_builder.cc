#include "connectors/workbook/plan_builder.h"

#include <arrow/type.h>

#include <algorithm>
#include <unordered_set>

#include "contract/synonyms.h"
#include "core/text.h"
#include "file_tables/partition_columns.h"
#include "file_tables/sparse_table.h"
#include "options/common_options.h"
#include "workbook/table/mixed_column.h"

namespace rowferry {
namespace {

/// Returns the `names` that `others` lacks, ignoring letter case.
std::vector<std::string> Missing(std::span<const std::string> names,
                                 std::span<const std::string> others) {
  std::unordered_set<std::string> known;
  for (const std::string& other : others) known.insert(FoldName(other));
  std::vector<std::string> missing;
  for (const std::string& name : names) {
    if (!known.contains(FoldName(name))) missing.push_back(name);
  }
  return missing;
}

Place PlaceOf(const SheetSplit& split) {
  return {.location = split.path, .sheet = split.sheet_name};
}

}  // namespace

void PlanBuilder::Add(SheetSplit split, const InferredSheet& inferred,
                      std::vector<FixedCell> cells) {
  Layout*& layout = layout_of_header_[{inferred.names, inferred.levels}];
  if (layout == nullptr) {
    layout = &layouts_.emplace_back(
        inferred.names, std::vector(inferred.names.size(), JoinedType(options_.error_cells)));
    layout->levels = inferred.levels;
    layout->added_columns = inferred.added_columns;
    layout->first_sheet = PlaceOf(split);
  }
  ++layout->weight.first;
  layout->weight.second += inferred.rows.value_or(kSheetRows);
  Place place = PlaceOf(split);
  for (size_t i = 0; i < inferred.names.size(); ++i) {
    place.sheet_column = inferred.first_column + static_cast<int32_t>(i);
    layout->types[i].Add(inferred.profiles[i], place);
    if (i >= inferred.text_cells.size()) continue;
    layout->types[i].Add(inferred.text_cells[i], place);
    split.notations.push_back(inferred.text_cells[i].notation);
  }
  if (arguments_.request.columns.empty()) {
    split.first_column = inferred.first_column;
    split.last_column = place.sheet_column;
  }
  sheets_.push_back(
      {std::move(split), layout, inferred.first_column, inferred.rows, std::move(cells)});
}

Result<std::vector<Error>> PlanBuilder::RemoveMismatchedFiles() {
  std::vector<Error> mismatched;
  if (layouts_.empty()) return mismatched;
  std::vector<std::vector<std::string>*> headers;
  headers.reserve(layouts_.size());
  for (Layout& layout : layouts_) headers.push_back(&layout.names);
  merged_names_ = MergeSynonyms(arguments_.request.renamings, headers);

  const Layout& usual = *std::ranges::max_element(layouts_, {}, &Layout::weight);
  // Columns that are named by their letters are joined by position, wherever they lie.
  const bool has_headers = options_.has_header;
  for (Layout& layout : layouts_) {
    if (arguments_.request.pinned) {
      ARROW_ASSIGN_OR_RAISE(layout.deviation, DeviationFromSchema(layout));
    } else if (has_headers && Missing(layout.names, usual.names).size() == layout.names.size()) {
      layout.deviation = fmt::format("its columns {} have no name in common with the usual {}",
                                     QuotedList(layout.names), QuotedList(usual.names));
    }
  }
  for (const Sheet& sheet : sheets_) {
    if (!sheet.layout->deviation) continue;
    mismatched.push_back({.cause = *sheet.layout->deviation,
                          .place = PlaceOf(sheet.split),
                          .remedy = "see --rename, --columns and --header-row"});
  }
  std::erase_if(sheets_, [](const Sheet& sheet) { return sheet.layout->deviation.has_value(); });
  return mismatched;
}

Result<std::optional<std::string>> PlanBuilder::DeviationFromSchema(const Layout& layout) const {
  const ScanRequest& request = arguments_.request;
  std::vector<std::string> names = layout.names;
  ARROW_ASSIGN_OR_RAISE(const auto partitions, PartitionFields(arguments_.files, names, context_));
  for (const auto& field : partitions) names.push_back(field->name());
  if (!request.columns.empty()) {
    const std::vector<std::string> lacking = Missing(request.columns, names);
    return lacking.empty() ? std::nullopt : std::optional("it lacks " + QuotedList(lacking));
  }
  std::erase_if(names, [&request](const std::string& name) { return request.Skips(name); });
  const std::vector<std::string> old_names = names;
  for (const auto& [from, to] : request.renamings) {
    if (const Result<int> position = FindColumn(old_names, from, ""); position.ok()) {
      names[*position] = to;
    }
  }
  std::vector<std::string> pinned = request.pinned->field_names();
  std::erase_if(pinned, [&](const std::string& name) {
    return request.Skips(name) && !FindColumn(names, name, "").ok();
  });
  const std::vector<std::string> lacking = Missing(pinned, names);
  const std::vector<std::string> extra = Missing(names, pinned);
  if (lacking.empty() && extra.empty()) return std::nullopt;
  return fmt::format("unlike --schema, it{}{}{}",
                     lacking.empty() ? "" : " lacks " + QuotedList(lacking),
                     lacking.empty() || extra.empty() ? "" : " and",
                     extra.empty() ? "" : " has " + QuotedList(extra));
}

Result<Plan> PlanBuilder::Finish(bool is_export) {
  ColumnUnion columns;
  std::vector<JoinedType> types;
  for (Layout& layout : layouts_) {
    if (layout.deviation) continue;
    const auto own = std::span(layout.names).first(layout.names.size() - layout.added_columns);
    ARROW_ASSIGN_OR_RAISE(layout.headings,
                          At(layout.first_sheet, slots_.Assign(own, layout.levels)));
    layout.joined = columns.Add(layout.names);
    types.resize(columns.names().size(), JoinedType(options_.error_cells));
    for (size_t i = 0; i < layout.joined.size(); ++i) types[layout.joined[i]].Add(layout.types[i]);
  }
  std::vector<std::string> names = columns.names();
  ARROW_ASSIGN_OR_RAISE(const auto partitions, PartitionFields(arguments_.files, names, context_));
  for (const auto& field : partitions) names.push_back(field->name());
  if (!empty()) ARROW_RETURN_NOT_OK(slots_.CheckNames(names));
  ARROW_ASSIGN_OR_RAISE(const std::vector<int> needed, arguments_.request.NeededColumns(names));
  ARROW_ASSIGN_OR_RAISE(const auto declared, arguments_.request.TypesOf(names));
  JoinedSize size{"sheet", std::ssize(sheets_), std::ssize(needed)};
  for (const Sheet& sheet : sheets_) size.own_columns += std::ssize(sheet.layout->names);
  ARROW_RETURN_NOT_OK(CheckNotTooSparse(size, arguments_.request));

  JoinedType values(options_.error_cells);
  for (size_t column = 0; column < types.size(); ++column) {
    if (UnpivotSlots::IsSlot(names[column])) values.Add(types[column]);
  }
  std::shared_ptr<arrow::Field> value_field;
  const ScanRequest::Destination& destination = arguments_.request.destination;
  const bool takes_mixed = destination.Has(Ability::kMixedColumns);
  const bool keeps_mixed = destination.is_caller() ? options_.keeps_mixed || takes_mixed
                                                   : options_.keeps_mixed && takes_mixed;
  arrow::FieldVector fields;
  for (const int column : needed) {
    if (column >= std::ssize(types)) {
      fields.push_back(partitions[column - types.size()]);
    } else if (UnpivotSlots::IsSlot(names[column])) {
      const std::string name = slots_.FieldName(names[column]);
      if (!value_field) {
        value_field = arrow::field(
            name, values.Decide(name, declared[column], options_.notation.date_order, context_));
      }
      fields.push_back(value_field);
    } else if ((keeps_mixed || is_export) && !declared[column] && types[column].IsMixed()) {
      fields.push_back(arrow::field(names[column], keeps_mixed ? MixedCellType() : arrow::utf8()));
    } else {
      const std::string& name = names[column];
      fields.push_back(arrow::field(
          name,
          types[column].Decide(name, declared[column], options_.notation.date_order, context_)));
    }
  }
  Plan plan{.schema = arrow::schema(std::move(fields)),
            .merged_names = merged_names_,
            .checked_skipped = true,
            .rows = 0,
            .facts = {.infers_types = true}};
  const auto& shaping = arguments_.request.shaping;
  FixedCellTypes cell_types(shaping ? shaping->cells.size() : 0);
  for (const Sheet& sheet : sheets_) ARROW_RETURN_NOT_OK(cell_types.Add(sheet.cells));
  ARROW_RETURN_NOT_OK(slots_.Finish(plan, cell_types.TypeNames()));
  for (Sheet& sheet : sheets_) {
    plan.splits.push_back(MakeSplit(sheet, needed, columns));
    plan.splits.back().shaping =
        SplitShaping{sheet.layout->headings, cell_types.TextsOf(sheet.cells)}.Serialize();
    plan.rows = plan.rows && sheet.rows ? std::optional(*plan.rows + *sheet.rows) : std::nullopt;
  }
  return plan;
}

Split PlanBuilder::MakeSplit(Sheet& sheet, std::span<const int> needed,
                             const ColumnUnion& columns) {
  std::vector<int32_t> in_sheet(columns.names().size(), -1);
  for (size_t i = 0; i < sheet.layout->joined.size(); ++i) {
    in_sheet[sheet.layout->joined[i]] = sheet.first_column + static_cast<int32_t>(i);
  }
  SheetSplit split = std::move(sheet.split);
  // Until here the notations are indexed by the sheet's columns, not the plan's.
  const std::vector<std::string> notations = std::exchange(split.notations, {});
  std::vector<std::string> lacking;
  for (const int column : needed) {
    const bool is_partition = column >= std::ssize(in_sheet);
    split.sheet_columns.push_back(is_partition ? -1 : in_sheet[column]);
    if (!is_partition && in_sheet[column] < 0 && !UnpivotSlots::IsSlot(columns.names()[column]))
      lacking.push_back(columns.names()[column]);
    if (notations.empty()) continue;
    const int32_t position = split.sheet_columns.back();
    split.notations.push_back(position < 0 ? "" : notations[position - sheet.first_column]);
  }
  if (!lacking.empty()) {
    remarks_.Add(Severity::kWarning, PlaceOf(split),
                 fmt::format("lacks {}, which is null there; --rename merges synonyms",
                             QuotedList(lacking)));
  }
  return {.file = split.path, .detail = split.Serialize()};
}

}  // namespace rowferry
