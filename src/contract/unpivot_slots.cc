#include "contract/unpivot_slots.h"

#include <arrow/type.h>

#include <algorithm>
#include <random>
#include <unordered_set>
#include <utility>

#include "core/letter_case.h"
#include "core/text.h"
#include "options/common_options.h"
#include "table/totals.h"
#include "types/types.h"

namespace rowferry {
namespace {

/// Starts the names that only this class gives. They never leave the process, so a random part
/// keeps a file's own column from being taken for one.
std::string NewPrefix() {
  std::random_device random;
  return fmt::format("\x1F{:08x}{:08x} ", random(), random());
}

const std::string& SlotPrefix() {
  static const std::string prefix = NewPrefix();
  return prefix;
}

const std::string& LeftOutPrefix() {
  static const std::string prefix = NewPrefix();
  return prefix;
}

}  // namespace

UnpivotSlots::UnpivotSlots(const ScanRequest& request) {
  if (!request.shaping || !request.shaping->unpivots()) return;
  const Shaping& shaping = *request.shaping;
  *this = UnpivotSlots(shaping, {});
  assigns_ = !shaping.flattens && std::ranges::all_of(shaping.exploded, [&](const auto& name) {
    return shaping.Keeps(name);
  });
}

UnpivotSlots::UnpivotSlots(const Shaping& shaping, std::vector<std::string> partitions)
    : shaping_(&shaping), assigns_(true), partitions_(std::move(partitions)) {
  for (const std::string& name : shaping.asked.columns) {
    if (shaping.Unpivots(name)) chosen_.push_back(name);
  }
}

bool UnpivotSlots::IsWanted(const std::string& name) const {
  const auto is_meant = [&](const std::string& typed) {
    return shaping_->Find({&name, 1}, typed, "").ok() ||
           (shaping_->flattens && FoldName(name).starts_with(FoldName(typed) + '.'));
  };
  const auto is_skipped = [&](const std::string& typed) {
    return !shaping_->Makes(typed) && is_meant(typed);
  };
  return (chosen_.empty() || std::ranges::any_of(chosen_, is_meant)) &&
         std::ranges::none_of(shaping_->asked.skipped_columns, is_skipped);
}

bool UnpivotSlots::SkipsGroupOf(std::span<const std::string> levels) {
  bool skips = false;
  for (const std::string& typed : shaping_->asked.skipped_columns) {
    if (levels.size() < 2 || shaping_->Makes(typed) ||
        !std::ranges::contains(levels, FoldName(typed), FoldName))
      continue;
    if (!std::ranges::contains(skipped_groups_, typed)) skipped_groups_.push_back(typed);
    skips = true;
  }
  return skips;
}

std::string UnpivotSlots::Renamed(const std::string& label) {
  for (const auto& [from, to] : shaping_->asked.renamings) {
    if (FoldName(from) != FoldName(label) || !shaping_->Unpivots(from)) continue;
    if (!std::ranges::contains(renamed_, from)) renamed_.push_back(from);
    return to;
  }
  return label;
}

Result<std::vector<Heading>> UnpivotSlots::Assign(
    std::span<std::string> names, std::span<const std::vector<std::string>> levels) {
  std::vector<Heading> headings;
  if (shaping_ == nullptr) return headings;
  const std::vector<int> joined = seen_.Add(names);
  if (!assigns_) return headings;
  std::vector<bool> is_kept(names.size());
  for (const auto* list : {&shaping_->kept, &std::as_const(partitions_)}) {
    for (const std::string& name : *list) {
      if (const Result<int> at = shaping_->Find(names, name, ""); at.ok()) is_kept[*at] = true;
    }
  }
  const size_t wanted_levels = shaping_->unpivoted_into.size() - 1;
  for (size_t i = 0, left_out = 0; i < names.size(); ++i) {
    if (is_kept[i]) continue;
    if (!IsWanted(names[i]) || (i < levels.size() && SkipsGroupOf(levels[i]))) {
      names[i] = fmt::format("{}{}", LeftOutPrefix(), left_out++);
      continue;
    }
    // "Jan" in one file and "JAN" in the next are one label.
    Heading& heading = headings.emplace_back(names[i], std::vector{seen_.names()[joined[i]]});
    if (wanted_levels > 1 && i < levels.size()) heading.labels = levels[i];
    if (heading.labels.size() != wanted_levels) {
      return DataError("--unpivot-into has names for {} of the header, which has {}",
                       Counted(static_cast<int64_t>(wanted_levels), "row"), heading.labels.size())
          .Remedy("give a name for each row and one for the values, or set --header-height");
    }
    for (std::string& label : heading.labels) label = Renamed(label);
    names[i] = fmt::format("{}{}", SlotPrefix(), headings.size() - 1);
  }
  slots_ = std::max(slots_, headings.size());
  return headings;
}

Status UnpivotSlots::CheckNames(std::span<const std::string> joined) const {
  if (!assigns_) return Status::OK();
  const auto check = [&](const std::string& name, const Option& option) {
    if (FindColumn(joined, name, "").ok()) return Status::OK();
    const auto is_member = [&name](const std::string& column) {
      return FoldName(column).starts_with(FoldName(name) + '.');
    };
    if (shaping_->flattens && std::ranges::any_of(seen_.names(), is_member)) return Status::OK();
    return shaping_->Find(seen_.names(), name, option.name).status();
  };
  for (const std::string& name : shaping_->kept) ARROW_RETURN_NOT_OK(check(name, kUnpivotExcept));
  for (const std::string& name : shaping_->filled) ARROW_RETURN_NOT_OK(check(name, kFillDown));
  for (const std::string& name : chosen_) ARROW_RETURN_NOT_OK(check(name, kColumns));
  for (const std::string& name : shaping_->asked.skipped_columns) {
    // Only some months' files may have a column of totals, and the command must fit them all.
    if (table::LabelOf(name) == table::Label::kPlain) continue;
    if (std::ranges::contains(skipped_groups_, name)) continue;
    if (shaping_->Unpivots(name)) ARROW_RETURN_NOT_OK(check(name, kSkipColumns));
  }
  return slots_ > 0 ? Status::OK() : UsageError("--unpivot-except leaves no column to unpivot");
}

Status UnpivotSlots::Finish(Plan& plan, std::vector<std::string> cell_types) const {
  if (shaping_ == nullptr && cell_types.empty()) return Status::OK();
  PlanShaping found{.has_slots = assigns_, .cell_types = std::move(cell_types)};
  if (shaping_ != nullptr) {
    const std::unordered_set<std::string> own(seen_.names().begin(), seen_.names().end());
    for (const std::string& name : plan.schema->field_names()) {
      if (!own.contains(name) && name != shaping_->value_name()) found.partitions.push_back(name);
    }
    if (assigns_ && plan.schema->GetAllFieldIndices(shaping_->value_name()).size() != slots_) {
      return UsageError("unpivoting gives two columns the name {}", Quoted(shaping_->value_name()))
          .Remedy("choose other names with --unpivot-into");
    }
    plan.merged_names.insert(plan.merged_names.end(), renamed_.begin(), renamed_.end());
  }
  plan.shaping = found.Serialize();
  return Status::OK();
}

std::string UnpivotSlots::FieldName(const std::string& name) const {
  return assigns_ && IsSlot(name) ? shaping_->value_name() : name;
}

std::vector<std::string> UnpivotSlots::RenamedHeadings() const { return renamed_; }

std::string UnpivotSlots::MixtureWarning(const std::string& column,
                                         std::span<const std::shared_ptr<arrow::DataType>> types) {
  std::vector<std::string> names;
  for (const auto& type : types) {
    if (!std::ranges::contains(names, TypeName(*type))) names.push_back(TypeName(*type));
  }
  return fmt::format(
      "column {} is read as text, because the unpivoted columns are {}; see --type and "
      "--unpivot-except",
      Quoted(column), QuotedList(names));
}

bool UnpivotSlots::IsSlot(std::string_view name) { return name.starts_with(SlotPrefix()); }

bool UnpivotSlots::IsLeftOut(std::string_view name) { return name.starts_with(LeftOutPrefix()); }

}  // namespace rowferry
