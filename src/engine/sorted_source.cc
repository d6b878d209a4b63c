#include "engine/row_sorter.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "contract/shaping.h"
#include "core/text.h"
#include "engine/scan.h"
#include "engine/settings.h"
#include "options/common_options.h"
#include "types/columns.h"

namespace rowferry {
namespace {

Result<std::vector<RowSorter::Key>> KeysOf(const arrow::Schema& schema,
                                           const EngineSettings& settings) {
  const std::vector<std::string> names = schema.field_names();
  std::vector<RowSorter::Key> keys;
  for (std::string name : settings.sort) {
    const std::string suffix = ToLower(name.substr(std::min(name.rfind(':'), name.size())));
    const bool has_direction =
        (suffix == ":asc" || suffix == ":desc") && !FindColumn(names, name, "").ok();
    if (has_direction) name.resize(name.size() - suffix.size());
    if (ToLower(name).ends_with(" desc") && !FindColumn(names, name, "").ok()) {
      return UsageError("--sort: there is no column {}", Quoted(name))
          .Remedy(fmt::format("write {}", Quoted(name.substr(0, name.rfind(' ')) + ":desc")));
    }
    ARROW_ASSIGN_OR_RAISE(const int column, FindColumn(names, name, kSort.name));
    if (!RowSorter::CanOrder(schema.field(column)->type())) {
      return UsageError("--sort: the values of {} have no order", Quoted(name))
          .Remedy("choose another column, or read it as text with --type");
    }
    keys.push_back({column, has_direction && suffix == ":desc"});
  }
  if (keys.empty()) return UsageError("--sort names no column");
  return keys;
}

class SortedReader final : public SplitReader {
 public:
  SortedReader(Scan& scan, std::vector<RowSorter::Key> keys, bool keeps_origins, Context& context)
      : scan_(scan),
        unsorted_(std::in_place, scan, context),
        // The sorter can use the sink's share, since the sink is idle while rows are read, and the
        // source while they are written.
        sorter_(scan.schema(), std::move(keys), keeps_origins, context.memory().sink_share(),
                context) {}

  Result<std::optional<Batch>> Next() override {
    while (unsorted_) {
      ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, unsorted_->Next());
      if (!batch) {
        unsorted_.reset();
        ARROW_RETURN_NOT_OK(scan_.CheckComplete());
        ARROW_RETURN_NOT_OK(sorter_.Sort());
        break;
      }
      ARROW_RETURN_NOT_OK(sorter_.Add(*batch));
      if (batch->rejected.empty()) continue;
      // Rejected rows have no place in the order, and may end the run at once.
      Batch rejects{.rows = batch->rows->Slice(0, 0), .rejected = std::move(batch->rejected)};
      for (RejectedRow& row : rejects.rejected) row.position = 0;
      return rejects;
    }
    return sorter_.Next();
  }

 private:
  Scan& scan_;
  std::optional<MergedSplits> unsorted_;
  RowSorter sorter_;
};

class SortingWriter final : public SplitWriter {
 public:
  SortingWriter(std::unique_ptr<SplitWriter> writer, const std::shared_ptr<arrow::Schema>& schema,
                std::vector<RowSorter::Key> keys, Context& context)
      : writer_(std::move(writer)),
        sorter_(schema, std::move(keys), /*keeps_origins=*/true, context.memory().source_share(),
                context),
        budget_(context.memory()) {}

  Status Write(const Batch& batch) override { return sorter_.Add(batch); }

  Result<Receipt> Finish() override {
    ARROW_RETURN_NOT_OK(sorter_.Sort());
    // The writer must not borrow from the source's share, which the sorted rows fill.
    Reservation claim(budget_);
    std::ignore = claim.TryGrow(budget_.source_share() / 2, INT64_MAX);
    while (true) {
      ARROW_ASSIGN_OR_RAISE(const std::optional<Batch> batch, sorter_.Next());
      if (!batch) return writer_->Finish();
      ARROW_RETURN_NOT_OK(writer_->Write(*batch));
    }
  }

 private:
  std::unique_ptr<SplitWriter> writer_;
  RowSorter sorter_;
  MemoryBudget& budget_;
};

class SortedSource final : public Source {
 public:
  SortedSource(OpenedSource opened, Context& context)
      : opened_(std::move(opened)), context_(context) {}

  Result<Plan> MakePlan() override {
    ARROW_ASSIGN_OR_RAISE(scan_, Scan::Make(std::move(opened_), context_));
    ARROW_ASSIGN_OR_RAISE(keys_,
                          KeysOf(*scan_->schema(), EngineSettings::From(context_.options())));
    return Plan{.schema = scan_->schema(),
                .splits = {Split{}},
                .rows = scan_->opened().arguments.request.changes_row_count() ? std::nullopt
                                                                              : scan_->plan().rows,
                .facts = scan_->plan().facts};
  }

  Result<std::unique_ptr<SplitReader>> Read(const Plan& /*plan*/, size_t /*split*/) override {
    // A store may derive a row's id from its place in its file, and a comparison reports that
    // place.
    const ScanRequest::Destination& destination = scan_->opened().arguments.request.destination;
    const bool keeps_origins = destination.Has(Ability::kStore) ||
                               destination.kind == ScanRequest::Destination::Kind::kComparison;
    return std::make_unique<SortedReader>(*scan_, keys_, keeps_origins, context_);
  }

  Status Describe(nlohmann::ordered_json& facts) override {
    return scan_->opened().source->Describe(facts);
  }

 private:
  OpenedSource opened_;
  Context& context_;
  std::unique_ptr<Scan> scan_;
  std::vector<RowSorter::Key> keys_;
};

}  // namespace

bool NeedsSorting(const OpenedSource& found, const Options& options) {
  const Shaping* shaping = found.arguments.request.shaping.get();
  return !EngineSettings::From(options).sort.empty() &&
         (!found.connector->Has(Ability::kSortOnRead) ||
          (shaping != nullptr && shaping->sorts_shaped));
}

Result<std::unique_ptr<SplitWriter>> WithSorting(std::unique_ptr<SplitWriter> writer,
                                                 const std::shared_ptr<arrow::Schema>& schema,
                                                 Context& context) {
  ARROW_ASSIGN_OR_RAISE(std::vector<RowSorter::Key> keys,
                        KeysOf(*schema, EngineSettings::From(context.options())));
  return std::make_unique<SortingWriter>(std::move(writer), schema, std::move(keys), context);
}

Result<OpenedSource> OpenSorted(OpenedSource found, Context& context) {
  if (EngineSettings::From(context.options()).has_checkpoint) {
    return UsageError("--checkpoint cannot resume a copy that has a --sort")
        .Remedy("give only one of them");
  }
  ScanRequest& request = found.arguments.request;
  OpenedSource sorted{
      .connector = found.connector, .arguments = found.arguments, .is_transformed = true};
  sorted.arguments.request = {.limit = std::exchange(request.limit, std::nullopt),
                              .destination = request.destination};
  request.allow_codes = false;
  ARROW_RETURN_NOT_OK(CreateSource(found, context));
  sorted.source = std::make_unique<SortedSource>(std::move(found), context);
  return sorted;
}

}  // namespace rowferry
