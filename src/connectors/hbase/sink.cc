#include "connectors/hbase/sink.h"

#include "connectors/hbase/sync/mutations.h"
#include "connectors/hbase/sync/sink_settings.h"
#include "connectors/hbase/sync/sync.h"
#include "core/text.h"

namespace rowferry::hbase {
namespace {

/// Converts each batch to wide rows and reports its rejects, for both ways of writing.
class RowWriter : public SplitWriter {
 public:
  RowWriter(const WriterTask& task, wide::RowMaker maker, Destination& destination)
      : receipt_{task.split, task.attempt}, maker_(std::move(maker)), destination_(destination) {}

  Status Write(const Batch& batch) final {
    ARROW_ASSIGN_OR_RAISE(const wide::MadeRows made, maker_.Convert(batch));
    for (const RejectedRow& row : made.refused) {
      ARROW_RETURN_NOT_OK(destination_.context().Reject(row));
    }
    receipt_.rows += batch.num_rows() - std::ssize(made.refused);
    return Take(batch, made);
  }

 protected:
  virtual Status Take(const Batch& batch, const wide::MadeRows& made) = 0;

  [[nodiscard]] Receipt receipt() const { return receipt_; }
  [[nodiscard]] Destination& destination() const { return destination_; }

 private:
  Receipt receipt_;
  wide::RowMaker maker_;
  Destination& destination_;
};

class SyncWriter final : public RowWriter {
 public:
  using Taker = std::function<Status(std::unique_ptr<PendingSync>)>;

  SyncWriter(const WriterTask& task, SyncJob job, Destination& destination, Taker take)
      : RowWriter(task, job.maker, destination),
        job_(std::move(job)),
        sorter_(job_.maker.shape(), destination.context(), task.memory_bytes / 2),
        take_(std::move(take)) {}

  Result<Receipt> Finish() override {
    ARROW_ASSIGN_OR_RAISE(auto sync, PendingSync::Plan(sorter_, std::move(job_), destination()));
    ARROW_RETURN_NOT_OK(take_(std::move(sync)));
    Receipt done = receipt();
    done.rows -= sorter_.repeats();
    return done;
  }

 private:
  Status Take(const Batch& batch, const wide::MadeRows& made) override {
    return sorter_.Add(batch, made);
  }

  SyncJob job_;
  wide::RowSorter sorter_;
  Taker take_;
};

class StreamWriter final : public RowWriter {
 public:
  StreamWriter(const WriterTask& task, wide::RowMaker maker, Destination& destination)
      : RowWriter(task, std::move(maker), destination),
        pipeline_(destination.table(), destination.pacer(), RowBatch::Action::kPut,
                  destination.has_written()),
        packer_(destination.table().cluster(), [this](std::string_view packed) {
          return pipeline_.Send(std::make_shared<const std::string>(packed));
        }) {}

  Result<Receipt> Finish() override {
    ARROW_RETURN_NOT_OK(At(destination().place(), packer_.Flush()));
    ARROW_RETURN_NOT_OK(At(destination().place(), pipeline_.Drain()));
    return receipt();
  }

 private:
  Status Take(const Batch& batch, const wide::MadeRows& made) override {
    for (size_t index = 0; index < made.rows.size(); ++index) {
      const wide::Row row = made.rows[index];
      if (row.cells.empty()) {
        destination().context().Tally(Severity::kWarning, kEmptyRows,
                                      batch.PlaceOf(row.number, -1));
      }
      if (const Status status = packer_.Add(row); !status.ok()) {
        return At(destination().place(), status);
      }
    }
    return Status::OK();
  }

  MutationPipeline pipeline_;
  RequestPacker packer_;
};

class TableSink final : public Sink {
 public:
  TableSink(std::unique_ptr<Destination> destination, SinkSettings settings, Changes* changes)
      : destination_(std::move(destination)),
        context_(destination_->context()),
        settings_(std::move(settings)),
        streams_(settings_.is_unordered),
        compares_(changes != nullptr || !settings_.policy.is_plain_upsert()),
        changes_(changes != nullptr ? *changes : own_changes_) {}

  [[nodiscard]] Abilities Adjust(Abilities declared) const override {
    return declared.OnlyIf(Ability::kParallelWriters, streams_)
        .OnlyIf(Ability::kDeletesNulls,
                settings_.policy.delete_values && !settings_.policy.overwrites);
  }

  Result<std::string> Prepare(const TableInfo& table) override {
    ARROW_ASSIGN_OR_RAISE(const wide::RowMaker maker, MakerFor(table.schema, table.facts));
    ARROW_RETURN_NOT_OK(DeleteScope::Make(settings_.policy, maker));
    ARROW_ASSIGN_OR_RAISE(const auto guard,
                          ExportGuard::Make(maker, settings_.policy, *destination_));
    if (guard && guard->protects_changes() && streams_) {
      return UsageError(
                 "the source was exported from this table, and --out-unordered cannot tell what "
                 "has changed there since")
          .Remedy("leave it out, or pass --out-newer replace");
    }
    compares_ = compares_ || (guard && !streams_);
    if (guard && !settings_.policy.delete_rows && !settings_.policy.delete_values) {
      context_.Say(Severity::kNote,
                   "rows and values that you removed from the export stay in the table, unless you "
                   "pass --out-delete-rows and --out-delete-values");
    }
    Families families;
    for (const wide::Column& column : maker.columns()) {
      ARROW_RETURN_NOT_OK(At(destination_->place(), destination_->CheckFamily(column.family)));
      families[column.family] = 1;
    }
    for (const std::string& family : settings_.policy.families) {
      if (!settings_.policy.delete_rows && !settings_.policy.delete_values) break;
      ARROW_RETURN_NOT_OK(At(destination_->place(), destination_->CheckFamily(family)));
    }
    if (streams_) {
      ARROW_RETURN_NOT_OK(At(destination_->place(), destination_->MakeReadyFor(families, {})));
    }
    return "";
  }

  [[nodiscard]] Status CheckResumable() const override {
    Policy real = settings_.policy;
    real.dry_run = false;
    if (real.is_plain_upsert() && !settings_.creation.regions) return Status::OK();
    return UsageError(
               "--checkpoint only upserts into HBase: to compare, delete or find split keys takes "
               "all rows at once")
        .Remedy("leave it out; the same copy, run again, makes what is missing");
  }

  Result<std::string> Resume(const TableInfo& table, const std::string& /*state*/) override {
    return Prepare(table);
  }

  Result<std::unique_ptr<SplitWriter>> OpenWriter(const WriterTask& task) override {
    ARROW_ASSIGN_OR_RAISE(wide::RowMaker maker, MakerFor(task.schema, task.facts));
    if (streams_) return std::make_unique<StreamWriter>(task, std::move(maker), *destination_);
    SyncJob job{.policy = settings_.policy, .maker = std::move(maker), .compares = compares_};
    ARROW_ASSIGN_OR_RAISE(job.scope, DeleteScope::Make(settings_.policy, job.maker));
    ARROW_ASSIGN_OR_RAISE(job.guard, ExportGuard::Make(job.maker, settings_.policy, *destination_));
    return std::make_unique<SyncWriter>(
        task, std::move(job), *destination_, [this](std::unique_ptr<PendingSync> sync) {
          pending_ = std::move(sync);
          // A checkpoint's step counts as done once its writer has finished, so its changes are
          // applied now. Such a step only upserts.
          return settings_.has_checkpoint ? ApplyPending() : Status::OK();
        });
  }

  /// The changes wait for the commit, because only then is the source known to have been read whole
  /// and in one version.
  Status Commit(std::span<const Receipt> /*receipts*/) override {
    ARROW_RETURN_NOT_OK(ApplyPending());
    if (settings_.policy.dry_run) {
      context_.Say(Severity::kNote,
                   "dry run, nothing was changed; it would have been: " + changes_.ToString());
    } else if (compares_) {
      context_.Say(Severity::kNote, changes_.ToString());
    }
    return Status::OK();
  }

  std::string Abort() override {
    if (!destination_->has_written() && !streams_) return "the table was not changed";
    return "the table may hold some of the changes; once the cause is mended, the same command "
           "makes the rest";
  }

 private:
  Status ApplyPending() {
    if (!pending_) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(const Changes made, std::exchange(pending_, nullptr)->Apply());
    changes_.Add(made);
    return Status::OK();
  }

  Result<wide::RowMaker> MakerFor(const std::shared_ptr<arrow::Schema>& schema,
                                  const SourceFacts& facts) {
    return wide::RowMaker::Make(schema, facts, settings_.rows, context_,
                                destination_->max_cell_bytes());
  }

  std::unique_ptr<Destination> destination_;
  Context& context_;
  SinkSettings settings_;
  bool streams_;
  bool compares_;
  Changes own_changes_;
  Changes& changes_;
  std::unique_ptr<PendingSync> pending_;
};

}  // namespace

Result<std::unique_ptr<Sink>> MakeSink(const std::string& url, Context& context) {
  ARROW_ASSIGN_OR_RAISE(SinkSettings settings, SinkSettings::From(context.options()));
  ARROW_ASSIGN_OR_RAISE(auto destination, Destination::Make(url, settings.creation, context));
  ARROW_RETURN_NOT_OK(destination->Connect());
  return std::make_unique<TableSink>(std::move(destination), std::move(settings), nullptr);
}

Result<std::unique_ptr<Sink>> MakeCountingSink(const std::string& url, Context& context,
                                               Changes& changes) {
  ARROW_ASSIGN_OR_RAISE(SinkSettings settings, SinkSettings::From(context.options()));
  ARROW_ASSIGN_OR_RAISE(auto destination, Destination::Make(url, settings.creation, context));
  return std::make_unique<TableSink>(std::move(destination), std::move(settings), &changes);
}

}  // namespace rowferry::hbase
