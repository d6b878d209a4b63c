#include <arrow/array/array_base.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/text.h"
#include "engine/steps/step.h"
#include "options/common_options.h"
#include "types/columns.h"

// The steps that choose rows and columns.

namespace rowferry::steps {
namespace {

Result<std::vector<int>> SelectedColumns(std::span<const std::string> names,
                                         const ScanRequest& request) {
  std::vector<int> selected(request.columns.empty() ? names.size() : 0);
  std::ranges::iota(selected, 0);
  for (const std::string& name : request.columns) {
    ARROW_ASSIGN_OR_RAISE(const int position, FindColumn(names, name, kColumns.name));
    if (std::ranges::contains(selected, position)) {
      return UsageError("--columns names {} twice", Quoted(name));
    }
    selected.push_back(position);
  }
  for (const std::string& name : request.skipped_columns) {
    ARROW_ASSIGN_OR_RAISE(const int position, FindColumn(names, name, kSkipColumns.name));
    std::erase(selected, position);
    if (selected.empty()) return UsageError("--skip-columns leaves no column");
  }
  return selected;
}

/// Whether some other column has or gets the name `to`, so that this synonym need not exist.
bool IsSpareSynonym(const ScanRequest& request, std::span<const std::string> names,
                    const std::string& to) {
  return FindColumn(names, to, kRename.name).ok() ||
         std::ranges::any_of(request.renamings, [&](const ScanRequest::Renaming& other) {
           return other.to == to && FindColumn(names, other.from, kRename.name).ok();
         });
}

Status Rename(const ScanRequest& request, std::span<const std::string> merged_names,
              arrow::FieldVector& fields) {
  if (request.renamings.empty()) return Status::OK();
  const std::vector<std::string> names = arrow::Schema(fields).field_names();
  for (const auto& [from, to] : request.renamings) {
    if (std::ranges::contains(merged_names, from)) continue;
    const Result<int> position = FindColumn(names, from, kRename.name);
    if (position.ok()) {
      fields[*position] = fields[*position]->WithName(to);
    } else if (!request.continues_earlier && !IsSpareSynonym(request, names, to)) {
      return position.status();
    }
  }
  const arrow::Schema renamed(fields);
  for (const auto& [from, to] : request.renamings) {
    if (renamed.GetAllFieldIndices(to).size() > 1) {
      return UsageError("--rename gives two columns the name {}", Quoted(to));
    }
  }
  return Status::OK();
}

/// Puts the columns in the order, and the spelling, of --schema, which must list each of them.
Status FollowPinned(const ScanRequest& request, arrow::FieldVector& fields,
                    std::vector<int>& selected) {
  const std::vector<std::string> names = arrow::Schema(fields).field_names();
  std::vector<std::string> unlisted = names;
  arrow::FieldVector ordered_fields;
  std::vector<int> ordered;
  for (const auto& pinned : request.pinned->fields()) {
    const Result<int> position = FindColumn(names, pinned->name(), kSchema.name);
    if (!position.ok() && (!request.columns.empty() || request.Skips(pinned->name()))) continue;
    if (!position.ok()) {
      return DataError("the source lacks the column {}, which --schema lists",
                       Quoted(pinned->name()))
          .Remedy("give it that name with --rename, or remove it from the schema file");
    }
    std::erase(unlisted, names[*position]);
    fields[*position] = fields[*position]->WithName(pinned->name());
    ordered_fields.push_back(fields[*position]);
    ordered.push_back(selected[*position]);
  }
  if (!unlisted.empty()) {
    return DataError("the source has columns that --schema does not list: {}", QuotedList(unlisted))
        .Remedy("add them to the schema file, or leave them out with --skip-columns");
  }
  if (request.columns.empty()) {
    fields = std::move(ordered_fields);
    selected = std::move(ordered);
  }
  return Status::OK();
}

/// Keeps only rowferry's own metadata. Other programs describe the columns there, which a change
/// makes wrong.
std::shared_ptr<const arrow::KeyValueMetadata> OwnMetadata(const arrow::Schema& schema) {
  if (!schema.HasMetadata()) return nullptr;
  auto kept = std::make_shared<arrow::KeyValueMetadata>();
  for (const auto& [key, value] : schema.metadata()->sorted_pairs()) {
    if (key.starts_with("rowferry")) kept->Append(key, value);
  }
  return kept;
}

template <typename T>
std::vector<T> Pick(const std::vector<T>& items, std::span<const int> positions) {
  std::vector<T> picked;
  if (items.empty()) return picked;
  picked.reserve(positions.size());
  for (const int position : positions) picked.push_back(items[position]);
  return picked;
}

Batch SelectColumns(Batch batch, const std::shared_ptr<arrow::Schema>& schema,
                    std::span<const int> selected) {
  if (batch.rows->schema() == schema) return batch;
  for (BadValue& bad : batch.bad_values) {
    if (bad.column < 0) continue;
    // The message names the column as the source does.
    Error placed =
        std::move(bad.error).At(batch.PlaceOf(bad.row, bad.is_whole_row ? -1 : bad.column));
    bad.error = std::move(placed);
    const auto kept = std::ranges::find(selected, bad.column);
    const int fallback = bad.is_whole_row && !selected.empty() ? 0 : -1;
    bad.column = kept == selected.end() ? fallback : static_cast<int>(kept - selected.begin());
  }
  batch.rows = MakeRows(schema, batch.num_rows(), Pick(batch.rows->columns(), selected));
  batch.origin.sheet_columns = Pick(batch.origin.sheet_columns, selected);
  return batch;
}

}  // namespace

Result<Step> Filter(std::shared_ptr<arrow::Schema> schema, const Condition& condition,
                    const TimeZone& zone) {
  ARROW_ASSIGN_OR_RAISE(const std::shared_ptr<const RowFilter> filter,
                        RowFilter::Make(condition, *schema, zone));
  Step step{.schema = std::move(schema)};
  step.wrap = [filter](Reader input, const SplitShaping&) {
    return MapBatches(std::move(input), [filter](const Batch& batch) -> Result<Batch> {
      ARROW_ASSIGN_OR_RAISE(std::vector<int64_t> matches, filter->Matches(*batch.rows));
      return batch.Take(WithBadRows(std::move(matches), batch.bad_values));
    });
  };
  return step;
}

std::vector<int64_t> WithBadRows(std::vector<int64_t> rows, std::span<const BadValue> bad_values) {
  if (bad_values.empty()) return rows;
  rows.reserve(rows.size() + bad_values.size());
  for (const BadValue& bad : bad_values) rows.push_back(bad.row);
  std::ranges::sort(rows);
  rows.erase(std::ranges::unique(rows).begin(), rows.end());
  return rows;
}

Result<Step> Select(const arrow::Schema& schema, const Selection& selection) {
  const ScanRequest& asked = selection.asked;
  ARROW_ASSIGN_OR_RAISE(std::vector<int> selected,
                        SelectedColumns(schema.field_names(), selection.resolved));
  arrow::FieldVector fields = Pick(schema.fields(), selected);
  ARROW_RETURN_NOT_OK(Rename(asked, selection.merged_names, fields));
  if (asked.pinned) ARROW_RETURN_NOT_OK(FollowPinned(asked, fields, selected));
  const std::shared_ptr<arrow::Schema>& source = selection.source;
  Step step{.schema = source};
  if (asked.shaping && asked.shaping->multiplies_rows()) {
    // An export's record does not describe multiplied rows, so the metadata is dropped.
    step.schema = arrow::schema(std::move(fields));
  } else if (fields != source->fields() || !asked.takes_all_columns()) {
    step.schema = arrow::schema(std::move(fields), OwnMetadata(*source));
  }
  step.wrap = [result = step.schema, selected](Reader input, const SplitShaping&) {
    return MapBatches(std::move(input), [&](Batch batch) -> Result<Batch> {
      return SelectColumns(std::move(batch), result, selected);
    });
  };
  return step;
}

}  // namespace rowferry::steps
