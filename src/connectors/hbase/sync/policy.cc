#include "connectors/hbase/sync/policy.h"

#include <algorithm>

#include "connectors/hbase/client/read_settings.h"
#include "contract/source_facts.h"
#include "options/common_options.h"
#include "wide_rows/options.h"

namespace rowferry::hbase {
namespace {

Status CheckSelectionApplies(const Policy& policy, const SourceFacts& facts) {
  if (policy.delete_rows || policy.delete_values || facts.selects_keys) {
    return Status::OK();
  }
  if (policy.confining_option.empty()) return Status::OK();
  return UsageError("with this source, --{} only confines deletes, and none are asked for",
                    policy.confining_option)
      .Remedy("choose what to write with --where and --columns");
}

}  // namespace

Result<Policy> Policy::From(const Options& options) {
  const bool overwrite = options.Flag(kOverwrite);
  Policy policy{.add_rows = options.Flag(kAddRows),
                .add_values = options.Flag(kAddValues),
                .update_values = options.Flag(kUpdateValues),
                .delete_values = overwrite || options.Flag(kDeleteValues),
                .delete_rows = overwrite || options.Flag(kDeleteRows),
                .delete_guard = DeleteGuard::From(options),
                .dry_run = options.Flag(kDryRun),
                .overwrites = overwrite,
                .families = options.List(wide::kFamilies),
                .source_drops_versions = options.Has(kSince) || options.Has(kUntil),
                .source_drops_columns = options.Has(kColumns) || options.Has(kSkipColumns)};
  for (const Option* option :
       {&kAddRows, &kAddValues, &kUpdateValues, &kDeleteValues, &kDeleteRows}) {
    if (overwrite && options.Has(*option) && !options.Flag(*option)) {
      return UsageError("--overwrite and --no-{} contradict each other", option->name);
    }
  }
  if (options.Text(kCompare) == "scan") policy.comparison = Comparison::kScan;
  if (options.Text(kCompare) == "gets") policy.comparison = Comparison::kGets;
  const std::string newer = options.Text(kNewer);
  if (newer == "keep") policy.on_newer = OnNewer::kKeep;
  if (newer == "replace" || (newer.empty() && overwrite)) policy.on_newer = OnNewer::kReplace;
  if (policy.comparison == Comparison::kGets && policy.delete_rows) {
    return UsageError("only a scan can find the rows to delete, and gets were asked for");
  }
  ARROW_ASSIGN_OR_RAISE(policy.keys, wide::SelectedKeys(options));
  for (const Option* option :
       {&wide::kKeyPrefix, &wide::kStartKey, &wide::kStopKey, &wide::kFamilies}) {
    if (policy.confining_option.empty() && options.Has(*option))
      policy.confining_option = option->name;
  }
  return policy;
}

Result<DeleteScope> DeleteScope::Make(const Policy& policy, const wide::RowMaker& maker) {
  ARROW_RETURN_NOT_OK(CheckSelectionApplies(policy, maker.source_facts()));
  DeleteScope scope;
  scope.keys_ = policy.keys;
  scope.families_ = policy.families;
  if (policy.overwrites) return scope;

  // A row that a filter left out may still exist in the source, so it must not be deleted.
  const bool drops_cells = maker.shape() == wide::Shape::kCells || policy.source_drops_versions;
  if (policy.delete_rows || (policy.delete_values && drops_cells)) {
    ARROW_RETURN_NOT_OK(policy.delete_guard.CheckUnfiltered(
        maker.source_facts(),
        "select by --start-key, --stop-key or --key-prefix instead, or pass --overwrite to replace "
        "all that the table holds"));
  }
  if (maker.shape() == wide::Shape::kTable) {
    scope.columns_ = maker.columns();
    scope.columns_limit_rows_ = policy.source_drops_columns;
  }
  return scope;
}

bool DeleteScope::CoversFamily(const wide::KeyValue& cell) const {
  return families_.empty() || std::ranges::contains(families_, cell.family);
}

bool DeleteScope::CoversValue(const wide::KeyValue& cell) const {
  if (!CoversFamily(cell)) return false;
  if (!columns_) return true;
  const wide::Column family{.family = std::string(cell.family), .whole_family = true};
  return std::ranges::binary_search(*columns_, wide::Column::Of(cell)) ||
         std::ranges::binary_search(*columns_, family);
}

bool DeleteScope::CoversRowPart(const wide::KeyValue& cell) const {
  return columns_limit_rows_ ? CoversValue(cell) : CoversFamily(cell);
}

}  // namespace rowferry::hbase
