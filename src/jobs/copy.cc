#include "jobs/copy.h"

#include <arrow/type.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "checks/checkpoint/checkpoint.h"
#include "checks/report_file.h"
#include "checks/state/state.h"
#include "checks/verify/verifier.h"
#include "core/text.h"
#include "engine/digest.h"
#include "engine/formats.h"
#include "engine/open.h"
#include "engine/option_check.h"
#include "engine/proof_options.h"
#include "engine/reject_log.h"
#include "engine/stored_columns.h"
#include "file_tables/file_sink.h"
#include "file_tables/options.h"
#include "jobs/runner.h"
#include "options/common_options.h"
#include "storage/base/file_url.h"
#include "storage/mounts.h"
#include "types/columns.h"

namespace rowferry {
namespace {

/// Returns "orders" for in/orders.csv.gz and for es://host/orders.
std::string TableName(const OpenedSource& source, Context& context) {
  const InputFiles& files = source.arguments.files;
  if (!files.empty() && files.front()->is_pipe()) {
    const auto batches = BatchesNamed(files.front()->path(), context);
    return batches != nullptr ? batches->table_name() : "";
  }
  const std::string path =
      files.empty() ? WithoutSecrets(source.arguments.url) : files.front()->path();
  std::string name = path.substr(path.rfind('/') + 1);
  if (files.empty()) return name;
  return name.substr(0, ToLower(name).rfind('.' + files.front()->extension()));
}

/// Adds the time that `work` takes to `seconds`.
template <typename Work>
auto Timed(double& seconds, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  auto outcome = work();
  seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return outcome;
}

/// Commits the file of --rejects together with the destination.
class RejectSavingSink final : public SinkWrapper {
 public:
  RejectSavingSink(std::unique_ptr<Sink> sink, Abilities declared, Context& context)
      : SinkWrapper(std::move(sink)), declared_(declared), context_(context) {}

  /// Returns null without --rejects. See RejectLog::Open.
  Result<RejectLog*> OpenLog(const std::string& destination, bool may_replace) {
    ARROW_ASSIGN_OR_RAISE(log_, RejectLog::Open(destination, may_replace, context_));
    return log_.get();
  }

  Result<std::string> Prepare(const TableInfo& table) override {
    if (log_) log_->StartTable(*table.schema);
    return inner().Prepare(table);
  }

  Result<std::string> Resume(const TableInfo& table, const std::string& state) override {
    if (log_) log_->StartTable(*table.schema);
    return inner().Resume(table, state);
  }

  /// The rejects come first, so that no destination is complete without the record of what it
  /// lacks.
  Status Commit(std::span<const Receipt> receipts) override {
    ARROW_RETURN_NOT_OK(SaveLog());
    return inner().Commit(receipts);
  }

  std::string Abort() override {
    std::string destination_state = inner().Abort();
    // A store keeps the rows that it got, so the rows that it did not get still matter.
    const bool is_needed =
        log_ && log_->count() > 0 && !Adjust(declared_).Has(Ability::kAtomicCommit);
    if (is_needed && !SaveLog().ok()) destination_state += "; the rejected rows could not be saved";
    return destination_state;
  }

 private:
  Status SaveLog() {
    if (!log_ || context_.options().Flag(kDryRun) || std::exchange(is_saved_, true)) {
      return Status::OK();
    }
    return log_->Commit();
  }

  Abilities declared_;
  Context& context_;
  std::unique_ptr<RejectLog> log_;
  bool is_saved_ = false;
};

class CopyJob {
 public:
  CopyJob(std::span<const std::string> sources, const std::string& location, OpenedSink destination,
          checks::CopyState* state, Context& context, CopyReport& report)
      : sources_(sources),
        location_(location),
        context_(context),
        report_(report),
        state_(state),
        loop_(context),
        destination_(std::move(destination)),
        runner_(destination_, loop_, context) {}

  Status Run(const std::atomic<bool>* cancelled) try {
    report_.destination_format = destination_.connector->name;
    ARROW_ASSIGN_OR_RAISE(stored_, StoredColumns::Of(location_, destination_, context_));
    ARROW_ASSIGN_OR_RAISE(std::vector<OpenedSource> tables,
                          Timed(report_.seconds.plan, [this] { return OpenTables(); }));
    if (tables.empty()) return state_->FinishWithoutRows();
    ARROW_ASSIGN_OR_RAISE(const bool is_complete,
                          Timed(report_.seconds.plan, [&] { return WrapEnds(tables.front()); }));
    if (is_complete) {
      context_.Say(Severity::kWarning,
                   "the checkpoint says that this copy is complete; remove it to copy again");
    } else {
      for (OpenedSource& table : tables) {
        ARROW_RETURN_NOT_OK(stored_.Explain(CopyTable(std::move(table))));
      }
      ARROW_RETURN_NOT_OK(Timed(report_.seconds.commit, [this] { return Commit(); }));
    }
    is_committed_ = true;
    context_.SayTallies();
    if (!verifier_) return Status::OK();
    return Timed(report_.seconds.verify, [&] { return Verify(cancelled); });
  } catch (...) {
    return StatusOfCurrentException();
  }

  std::string Abort() {
    if (is_committed_) return WithoutSecrets(location_) + " was written, and stays as it is";
    return destination_.sink->Abort();
  }

  void Count() {
    const RowCounts counts = loop_.counts();
    report_.rows_read = counts.read;
    report_.rows_written = counts.written;
    report_.rows_rejected = counts.rejected;
  }

 private:
  [[nodiscard]] const Options& options() const { return context_.options(); }
  [[nodiscard]] bool only_plans() const {
    return report_.is_dry_run && !destination_.Has(Ability::kPreviewChanges);
  }

  /// Under --state, the tables that have nothing new are left out, which may be all of them.
  Result<std::vector<OpenedSource>> OpenTables() {
    ARROW_ASSIGN_OR_RAISE(ScanRequest request, ScanRequest::FromOptions(options()));
    if (FindStore(sources_.front(), Role::kReading) == nullptr) {
      ARROW_RETURN_NOT_OK(stored_.Declare(request, options()));
    }
    request.allow_codes = destination_.Has(Ability::kDictionaryCodes) && !request.where;
    request.destination = destination_.connector->AsDestination();
    request.destination.deletes_nulls = destination_.Has(Ability::kDeletesNulls);
    const size_t step = destination_.Has(Ability::kTablePerSource) ? 1 : sources_.size();
    std::vector<OpenedSource> tables;
    std::vector<const Connector*> connectors;
    for (size_t first = 0; first < sources_.size(); first += step) {
      const auto locations = sources_.subspan(first, step);
      std::optional<OpenedSource> table;
      if (state_ != nullptr) {
        ARROW_ASSIGN_OR_RAISE(table, state_->OpenNew(locations, request));
      } else {
        ARROW_ASSIGN_OR_RAISE(table, OpenSource(locations, request, context_, location_));
      }
      if (!table) continue;
      connectors.push_back(table->connector);
      tables.push_back(*std::move(table));
    }
    if (tables.empty()) return tables;
    ARROW_RETURN_NOT_OK(CheckOptionsApply(options(), connectors, destination_.connector));
    return tables;
  }

  /// Wraps the sink, from the inside out, in what --state, --rejects, the row counts, --verify and
  /// --checkpoint add to a copy. Returns whether an earlier run has completed the copy.
  Result<bool> WrapEnds(OpenedSource& source) {
    std::unique_ptr<Sink>& sink = destination_.sink;
    if (state_ != nullptr) sink = state_->Wrap(std::move(sink));
    auto saving = std::make_unique<RejectSavingSink>(std::move(sink),
                                                     destination_.connector->abilities, context_);
    RejectSavingSink& reject_saver = *saving;
    sink = loop_.Track(std::move(saving));
    ARROW_ASSIGN_OR_RAISE(verifier_, checks::Verifier::Open(location_, destination_, context_));
    if (verifier_) sink = verifier_->Wrap(std::move(sink));
    ARROW_ASSIGN_OR_RAISE(
        checkpoint_, checks::Checkpoint::Open(sources_, location_, source, destination_, context_));
    if (checkpoint_) {
      source.source = checkpoint_->Wrap(std::move(source.source));
      sink = checkpoint_->Wrap(std::move(sink));
      loop_.SetEarlier(checkpoint_->counts());
      report_.rows_resumed = checkpoint_->counts().written;
    }
    ARROW_ASSIGN_OR_RAISE(
        RejectLog* const rejects,
        reject_saver.OpenLog(location_, checkpoint_ && checkpoint_->OwnsRejectFile()));
    // The verifier listens first, so that it also learns of the rejects of earlier runs.
    if (verifier_ && rejects != nullptr) verifier_->Follow(*rejects);
    if (!checkpoint_) return false;
    ARROW_RETURN_NOT_OK(checkpoint_->Follow(rejects));
    return checkpoint_->is_complete();
  }

  Status CopyTable(OpenedSource source) {
    const std::string name = TableName(source, context_);
    ARROW_ASSIGN_OR_RAISE(auto scan, Timed(report_.seconds.plan, [&] {
                            return Scan::Make(std::move(source), context_);
                          }));
    NotePlan(*scan);
    if (state_ != nullptr) state_->NotePlan(scan->plan());
    ARROW_ASSIGN_OR_RAISE(scan, stored_.Conform(std::move(scan), context_));
    if (only_plans()) return CheckColumnNames(*scan->schema());
    return Timed(report_.seconds.transfer, [&] { return Transfer(*scan, name); });
  }

  void NotePlan(const Scan& scan) {
    const SourceArguments& arguments = scan.opened().arguments;
    std::optional<int64_t> rows =
        arguments.request.changes_row_count() ? std::nullopt : scan.plan().rows;
    if (rows && scan.limit()) rows = std::min(rows, scan.limit());
    report_.tables.push_back({.format = std::string(scan.opened().connector->name),
                              .files = std::ssize(arguments.files),
                              .splits = std::ssize(scan.plan().splits),
                              .rows = rows,
                              .schema = scan.schema()});
    report_.is_one_stream = !destination_.Has(Ability::kParallelWriters) || scan.limit();
    report_.is_atomic = destination_.Has(Ability::kAtomicCommit);
  }

  /// A dry run checks the column names here, because a sink checks them in Prepare, which may
  /// already change the destination.
  [[nodiscard]] Status CheckColumnNames(const arrow::Schema& schema) const {
    const std::vector<std::string> columns = schema.field_names();
    for (const Option* option : {&kKey, &kPartitionBy}) {
      for (const std::string& name : options().List(*option)) {
        ARROW_RETURN_NOT_OK(FindColumn(columns, name, option->name));
      }
    }
    return Status::OK();
  }

  [[nodiscard]] Status CheckColumnsOfAllTables() const {
    std::vector<std::shared_ptr<arrow::Schema>> schemas(report_.tables.size());
    std::ranges::transform(report_.tables, schemas.begin(), &CopyReport::Table::schema);
    return destination_.connector->check_columns(schemas, options());
  }

  Status Transfer(Scan& scan, const std::string& name) {
    const auto digests = [&] { return ContentDigests(scan.opened().arguments.files, context_); };
    return runner_.Run(scan, {.schema = scan.schema(),
                              .name = name,
                              .part = scan.opened().PartName(options()),
                              .content_digests = digests,
                              .facts = scan.plan().facts});
  }

  Status Commit() {
    if (only_plans()) return CheckColumnsOfAllTables();
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
    // The tracked sink checks this too, but only after a checkpoint has recorded the commit's
    // start.
    ARROW_RETURN_NOT_OK(loop_.counts().CheckBalance());
    return destination_.sink->Commit(runner_.receipts());
  }

  Status Verify(const std::atomic<bool>* cancelled) {
    const auto rescan = [this]() -> Result<std::unique_ptr<Scan>> {
      ARROW_ASSIGN_OR_RAISE(std::vector<OpenedSource> tables, OpenTables());
      if (tables.empty()) return UsageError("--verify finds no rows to read again");
      ARROW_ASSIGN_OR_RAISE(auto scan, Scan::Make(std::move(tables.front()), context_));
      return stored_.Conform(std::move(scan), context_);
    };
    ARROW_RETURN_NOT_OK(
        verifier_->Check(loop_.counts().written, rescan, *destination_.sink, cancelled));
    report_.is_verified = true;
    return Status::OK();
  }

  std::span<const std::string> sources_;
  const std::string& location_;
  Context& context_;
  CopyReport& report_;
  checks::CopyState* state_;  ///< Null without --state.
  // The wrappers of the destination's sink refer to these three.
  CopyLoop loop_;
  std::unique_ptr<checks::Verifier> verifier_;
  std::unique_ptr<checks::Checkpoint> checkpoint_;
  OpenedSink destination_;
  Runner runner_;
  StoredColumns stored_;
  bool is_committed_ = false;
};

Status CopyRows(std::span<const std::string> sources, const std::string& destination,
                Context& context, const std::atomic<bool>* cancelled, CopyReport& report) {
  report = {.is_dry_run = context.options().Flag(kDryRun)};
  if (sources.empty()) return UsageError("there is no source");
  const bool is_store = FindStore(destination, Role::kWriting) != nullptr;
  const std::string location = is_store ? destination : CompressedName(destination, context);
  report.destination = WithoutSecrets(location);
  ARROW_ASSIGN_OR_RAISE(const auto state, checks::CopyState::Open(location, context));
  ARROW_ASSIGN_OR_RAISE(OpenedSink sink, OpenSink(location, context));
  if (state) ARROW_RETURN_NOT_OK(state->CheckSink(sink));
  CopyJob job(sources, location, std::move(sink), state.get(), context, report);
  const Status status = job.Run(cancelled);
  job.Count();
  if (!status.ok()) report.destination_state = job.Abort();
  return status;
}

}  // namespace

Status Copy(std::span<const std::string> sources, const std::string& destination,
            const Options& options, Observer observer, CopyReport& report) {
  std::vector<std::string> others{destination, options.Text(kRejects), options.Text(kCheckpoint),
                                  options.Text(kState)};
  others.insert(others.end(), sources.begin(), sources.end());
  ARROW_ASSIGN_OR_RAISE(const auto file,
                        checks::ReportFile::Open("copy", options, others, observer));
  const auto context = Context::Make(options, observer);
  const Status status = context.ok()
                            ? CopyRows(sources, destination, **context, observer.cancelled, report)
                            : context.status();
  return file ? file->Write(sources, destination, report, status) : status;
}

Status Copy(std::span<const std::string> sources, const std::string& destination, Context& context,
            CopyReport& report) {
  return CopyRows(sources, destination, context, /*cancelled=*/nullptr, report);
}

}  // namespace rowferry
