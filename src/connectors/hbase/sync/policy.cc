#include "connectors/hbase/sync/policy.h"

#include <algorithm>

#include "connectors/hbase/source.h"
#include "core/common_options.h"
#include "wide_rows/options.h"

namespace rowferry::hbase {

Result<Policy> Policy::FromOptions(const Options& options) {
  const bool overwrite = options.Flag(kOverwrite);
  Policy policy{.add_rows = options.Flag(kAddRows),
                .add_values = options.Flag(kAddValues),
                .update_values = options.Flag(kUpdateValues),
                .delete_values = overwrite || options.Flag(kDeleteValues),
                .delete_rows = overwrite || options.Flag(kDeleteRows),
                .dry_run = options.Flag(kDryRun)};
  for (const Option* option :
       {&kAddRows, &kAddValues, &kUpdateValues, &kDeleteValues, &kDeleteRows}) {
    if (overwrite && options.Has(*option) && !options.Flag(*option)) {
      return UsageError("--overwrite and --no-{} contradict each other", option->name);
    }
  }
  if (options.Has(kMaxDeletes)) policy.max_deletes = options.Integer(kMaxDeletes);
  if (options.Text(kCompare) == "scan") policy.comparison = Comparison::kScan;
  if (options.Text(kCompare) == "gets") policy.comparison = Comparison::kGets;
  if (policy.comparison == Comparison::kGets && policy.delete_rows) {
    return UsageError("only a scan can find the rows to delete, and gets were asked for");
  }
  return policy;
}

Result<DeleteScope> DeleteScope::Make(const Policy& policy, const wide::RowMaker& maker,
                                      const Options& options) {
  DeleteScope scope;
  ARROW_ASSIGN_OR_RAISE(scope.keys_, wide::SelectedKeys(options));
  scope.families_ = options.List(wide::kFamilies);
  if (options.Flag(kOverwrite)) return scope;

  // What these options leave out of the source is not known to be missing from it.
  for (const Option* filter : {&kWhere, &kLimit, &kSince, &kUntil}) {
    const bool drops_cells =
        maker.shape() == wide::Shape::kCells || filter == &kSince || filter == &kUntil;
    if (options.Has(*filter) && (policy.delete_rows || (policy.delete_values && drops_cells))) {
      return UsageError("with --{}, deletes would remove what the source has but did not send",
                        filter->name)
          .Remedy("select by --start-key, --stop-key or --key-prefix, or pass --overwrite");
    }
  }
  if (maker.shape() == wide::Shape::kTable) {
    scope.columns_ = maker.columns();
    scope.columns_limit_rows_ = options.Has(kColumns);
  }
  return scope;
}

bool DeleteScope::CoversFamily(const wide::Cell& cell) const {
  return families_.empty() || std::ranges::contains(families_, cell.family);
}

bool DeleteScope::CoversValue(const wide::Cell& cell) const {
  if (!CoversFamily(cell)) return false;
  if (!columns_) return true;
  const wide::Column family{.family = std::string(cell.family), .whole_family = true};
  return std::ranges::binary_search(*columns_, wide::Column::Of(cell)) ||
         std::ranges::binary_search(*columns_, family);
}

bool DeleteScope::CoversRowPart(const wide::Cell& cell) const {
  return columns_limit_rows_ ? CoversValue(cell) : CoversFamily(cell);
}

}  // namespace rowferry::hbase
