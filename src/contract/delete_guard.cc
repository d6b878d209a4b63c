#include "contract/delete_guard.h"

#include <utility>

#include "core/text.h"

namespace rowferry {

DeleteGuard DeleteGuard::From(const Options& options) {
  DeleteGuard guard;
  if (options.Has(kMaxDeletes)) guard.max_deletes_ = options.Integer(kMaxDeletes);
  guard.row_filter_ = options.RowFilterName();
  return guard;
}

Status DeleteGuard::CheckUnfiltered(const SourceFacts& facts, std::string remedy) const {
  if (!facts.is_queried && row_filter_.empty()) return Status::OK();
  // A record that happens to be a sum would be taken for a total, and so be deleted.
  if (row_filter_ == "skip-totals" && !facts.is_queried) {
    remedy = "leave a last row of totals out with --skip-footer 1 instead";
  }
  return UsageError("with {}, deletes would remove what the source has but did not send",
                    facts.is_queried ? "a query" : "--" + row_filter_)
      .Remedy(std::move(remedy));
}

Status DeleteGuard::Check(const PlannedDeletes& deletes) const {
  if (max_deletes_) {
    if (deletes.count <= *max_deletes_) return Status::OK();
    return DataError("{} would be deleted, and --max-deletes is {}", deletes.description,
                     *max_deletes_)
        .Remedy("check the source and --key, or raise --max-deletes");
  }
  if (deletes.rejects_without_key > 0 && deletes.at_risk > 0) {
    return DataError(
               "{} would be deleted, but any row may be meant by the {} without a readable key",
               deletes.description, Counted(deletes.rejects_without_key, "rejected row"))
        .Remedy(fmt::format("correct the source, or pass --max-deletes {}", deletes.count));
  }
  if (deletes.source_rows == 0 && deletes.count > 0) {
    return DataError("the source is empty, so {} would be deleted", deletes.description)
        .Remedy(fmt::format("if that is meant, pass --max-deletes {}", deletes.count));
  }
  return Status::OK();
}

}  // namespace rowferry
