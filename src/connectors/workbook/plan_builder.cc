#include "connectors/workbook/plan_builder.h"

#include <arrow/type.h>

#include "core/text.h"
#include "storage/partition_columns.h"

namespace rowferry {

void PlanBuilder::Add(SheetSplit split, const SheetSurvey& survey) {
  std::vector<int> joined = columns_.Add(survey.names);
  types_.resize(columns_.names().size(), TypeChooser(options_.error_cells));
  Place place{.location = split.path, .sheet = split.sheet_name};
  for (size_t i = 0; i < joined.size(); ++i) {
    place.sheet_column = survey.first_column + static_cast<int32_t>(i);
    types_[joined[i]].Add(survey.profiles[i], place);
  }
  split.first_row = survey.first_row;
  if (arguments_.request.columns.empty()) {
    split.first_column = survey.first_column;
    split.last_column = survey.first_column + static_cast<int32_t>(joined.size()) - 1;
  }
  rows_ = rows_ && survey.rows ? std::optional(*rows_ + *survey.rows) : std::nullopt;
  sheets_.push_back({std::move(split), survey.first_column, std::move(joined)});
}

Result<Plan> PlanBuilder::Finish() {
  std::vector<std::string> names = columns_.names();
  ARROW_ASSIGN_OR_RAISE(const arrow::FieldVector partitions,
                        PartitionFields(arguments_.files, names, context_));
  for (const auto& field : partitions) names.push_back(field->name());
  ARROW_ASSIGN_OR_RAISE(const std::vector<int> needed, arguments_.request.NeededColumns(names));
  ARROW_ASSIGN_OR_RAISE(const auto declared, arguments_.request.TypesOf(names));

  arrow::FieldVector fields;
  std::vector<int> position_in_plan(names.size(), -1);
  for (const int column : needed) {
    position_in_plan[column] = static_cast<int>(fields.size());
    if (column >= std::ssize(types_)) {
      fields.push_back(partitions[column - types_.size()]);
    } else {
      fields.push_back(
          arrow::field(names[column], declared[column] ? declared[column] : ChooseType(column)));
    }
  }
  Plan plan{.schema = arrow::schema(std::move(fields)), .rows = rows_};
  for (Sheet& sheet : sheets_) {
    sheet.split.sheet_columns.assign(needed.size(), -1);
    for (size_t i = 0; i < sheet.joined.size(); ++i) {
      if (const int position = position_in_plan[sheet.joined[i]]; position >= 0) {
        sheet.split.sheet_columns[position] = sheet.first_column + static_cast<int32_t>(i);
      }
    }
    plan.splits.push_back(sheet.split.Serialize());
  }
  ReportMissingColumns(needed);
  return plan;
}

std::shared_ptr<arrow::DataType> PlanBuilder::ChooseType(int column) {
  if (const std::optional<std::string> mixture = types_[column].DescribeMixture()) {
    context_.Say(Severity::kWarning,
                 fmt::format("column {} is read as text, because it mixes {}; see --type and "
                             "--null-value",
                             Quoted(columns_.names()[column]), *mixture));
  }
  return types_[column].type();
}

void PlanBuilder::ReportMissingColumns(std::span<const int> needed) {
  for (const Sheet& sheet : sheets_) {
    for (size_t i = 0; i < needed.size() && needed[i] < std::ssize(types_); ++i) {
      if (sheet.split.sheet_columns[i] >= 0) continue;
      context_.Tally(Severity::kWarning,
                     fmt::format("sheets that lack the column {}, which is null there",
                                 Quoted(columns_.names()[needed[i]])),
                     {.location = sheet.split.path, .sheet = sheet.split.sheet_name});
    }
  }
}

}  // namespace rowferry
