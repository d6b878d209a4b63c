#include "jobs/copy.h"

#include <arrow/type.h>

#include <algorithm>
#include <chrono>

#include "core/columns.h"
#include "core/common_options.h"
#include "core/text.h"
#include "engine/digest.h"
#include "engine/existing_output.h"
#include "engine/formats.h"
#include "engine/open.h"
#include "engine/proof_options.h"
#include "engine/reject_log.h"
#include "jobs/runner.h"
#include "proof/checkpoint.h"
#include "proof/report_file.h"
#include "proof/verifier.h"
#include "storage/compressed_name.h"
#include "storage/folder/options.h"
#include "storage/mounts.h"
#include "storage/remote/file_url.h"
#include "storage/same_file.h"

namespace rowferry {
namespace {

using proof::Checkpoint;

/// "orders" for in/orders.csv.gz and for es://host/orders.
std::string TableName(const OpenedSource& source) {
  const InputFiles& files = source.arguments.files;
  if (!files.empty() && files.front()->is_pipe()) {
    const auto* batches = dynamic_cast<const BatchInput*>(files.front().get());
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

class CopyJob {
 public:
  CopyJob(std::span<const std::string> sources, const std::string& location, OpenedSink destination,
          Context& context, CopyReport& report)
      : sources_(sources),
        location_(location),
        context_(context),
        report_(report),
        destination_(std::move(destination)),
        runner_(sink(), context) {}

  Status Run(const std::atomic<bool>* cancelled) try {
    report_.destination_format = destination_.connector->name;
    ARROW_ASSIGN_OR_RAISE(std::vector<OpenedSource> tables,
                          Timed(report_.seconds.plan, [this] { return OpenTables(); }));
    ARROW_RETURN_NOT_OK(OpenRecords(tables.front()));
    if (checkpoint_ && checkpoint_->phase() == Checkpoint::Phase::kComplete) {
      context_.Say(Severity::kWarning,
                   "the checkpoint says that this copy is complete; remove it to copy again");
    } else {
      for (OpenedSource& table : tables) ARROW_RETURN_NOT_OK(CopyTable(std::move(table)));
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
    // It keeps the rejected rows too.
    if (checkpoint_ && !checkpoint_->steps().empty()) return checkpoint_->Abort();
    std::string aftermath = checkpoint_ ? checkpoint_->Abort() : sink().Abort();
    // A store keeps the rows that it got, so the rows that it did not get still matter.
    if (!sink().traits().atomic && report_.rows_rejected > 0 && !CommitRejects().ok()) {
      aftermath += "; the rejected rows could not be saved";
    }
    return aftermath;
  }

  void Count() {
    report_.rows_read = rows_read_earlier_ + runner_.rows_read();
    report_.rows_rejected = rejects_ ? rejects_->count() : 0;
    report_.rows_written = 0;
    for (const Receipt& receipt : Receipts()) report_.rows_written += receipt.rows;
  }

 private:
  [[nodiscard]] Sink& sink() const { return *destination_.sink; }
  [[nodiscard]] const Options& options() const { return context_.options(); }
  [[nodiscard]] bool resumes() const { return checkpoint_ && checkpoint_->resumes(); }
  [[nodiscard]] std::vector<Receipt> Receipts() const {
    return checkpoint_ ? checkpoint_->Receipts() : runner_.receipts();
  }

  /// A sink that lists --dry-run takes the rows, and counts what it would change.
  [[nodiscard]] bool only_plans() const {
    return report_.is_dry_run &&
           OptionNamed(destination_.connector->sink_options, kDryRun.name) == nullptr;
  }

  Result<std::vector<OpenedSource>> OpenTables() {
    ARROW_ASSIGN_OR_RAISE(ScanRequest request, ScanRequest::FromOptions(options()));
    request.allow_codes = sink().traits().takes_codes && !request.where;
    request.destination = destination_.connector->name;
    const size_t step = sink().traits().table_per_source ? 1 : sources_.size();
    std::vector<OpenedSource> tables;
    std::vector<const Connector*> connectors;
    for (size_t first = 0; first < sources_.size(); first += step) {
      ARROW_ASSIGN_OR_RAISE(tables.emplace_back(), OpenSource(sources_.subspan(first, step),
                                                              request, context_, location_));
      connectors.push_back(tables.back().connector);
    }
    ARROW_RETURN_NOT_OK(CheckOptionsApply(options(), connectors, destination_.connector));
    return tables;
  }

  /// What the run keeps beside the destination. A dry run only checks that it could.
  Status OpenRecords(const OpenedSource& source) {
    if (options().Flag(kVerify)) {
      ARROW_ASSIGN_OR_RAISE(verifier_, proof::Verifier::Make(location_, destination_, context_));
      if (report_.is_dry_run) verifier_.reset();
    }
    ARROW_RETURN_NOT_OK(OpenCheckpoint(source));
    ARROW_ASSIGN_OR_RAISE(rejects_, RejectLog::Open(location_, OwnsRejectFile(), context_));
    if (rejects_) {
      rejects_->set_on_record([this](const Place& place, const std::string& line) {
        if (verifier_) verifier_->AddRejected(place);
        if (checkpoint_) checkpoint_->AddRejected({.line = line, .place = place});
      });
    }
    if (resumes()) return TakeUpSteps();
    if (verifier_) {
      runner_.set_on_batch([this](const Batch& batch) { return verifier_->AddSent(batch); });
    }
    return Status::OK();
  }

  /// Whether an earlier run of this copy wrote what is at --rejects, or this run will not write it.
  [[nodiscard]] bool OwnsRejectFile() const {
    if (!checkpoint_ || !options().Has(kRejects)) return false;
    if (checkpoint_->phase() != Checkpoint::Phase::kCommitting) {
      return checkpoint_->phase() == Checkpoint::Phase::kComplete;
    }
    const auto file = InputFile::Make(options().Text(kRejects), context_);
    if (!file.ok() || (*file)->is_pipe()) return false;
    const std::string head = (*file)->Head().ValueOr("");
    for (const proof::Step& step : checkpoint_->steps()) {
      if (step.rejected.empty()) continue;
      return head.starts_with(step.rejected.front().line.substr(0, head.size()));
    }
    return head.empty();
  }

  Status OpenCheckpoint(const OpenedSource& source) {
    if (!options().Has(kCheckpoint)) {
      if (options().Has(kCheckpointRows)) return UsageError("--checkpoint-rows needs --checkpoint");
      return Status::OK();
    }
    ARROW_RETURN_NOT_OK(Checkpoint::CheckPossible(source, destination_, options()));
    if (options().Has(kRejects) &&
        IsSameFile(options().Text(kCheckpoint), options().Text(kRejects))) {
      return UsageError("--checkpoint and --rejects name the same file");
    }
    if (report_.is_dry_run) return Status::OK();
    return Timed(report_.seconds.plan, [&] {
      const auto job = proof::JobIdentity::Of(sources_, location_, options());
      return Checkpoint::Open(job, source, sink(), context_).Value(&checkpoint_);
    });
  }

  Status TakeUpSteps() {
    for (const proof::Step& step : checkpoint_->steps()) {
      if (!step.rejected.empty() && !rejects_) {
        return UsageError("the checkpoint holds rows that an earlier run rejected")
            .Remedy("pass --rejects FILE again");
      }
      rows_read_earlier_ += step.rows_read;
      report_.rows_resumed += step.receipt.rows;
      for (const auto& [line, place] : step.rejected) {
        ARROW_RETURN_NOT_OK(rejects_->Restore(line));
        if (verifier_) verifier_->AddRejected(place);
      }
    }
    return Status::OK();
  }

  Status CopyTable(OpenedSource source) {
    const std::string name = TableName(source);
    if (checkpoint_) source = checkpoint_->Continued(std::move(source));
    ARROW_ASSIGN_OR_RAISE(const auto scan, Timed(report_.seconds.plan, [&] {
                            return Scan::Make(std::move(source), context_);
                          }));
    NotePlan(*scan);
    if (options().Flag(kAppend) || options().Flag(kReplacePartitions)) {
      ARROW_RETURN_NOT_OK(
          CompareWithFolder(*scan->schema(), location_, *destination_.connector, context_));
    }
    if (only_plans()) return CheckColumnNames(*scan->schema());
    return Timed(report_.seconds.transfer, [&] { return Transfer(*scan, name); });
  }

  void NotePlan(const Scan& scan) {
    const SourceArguments& arguments = scan.opened().arguments;
    std::optional<int64_t> rows = arguments.request.where ? std::nullopt : scan.plan().rows;
    if (rows && scan.limit()) rows = std::min(rows, scan.limit());
    report_.tables.push_back({.format = std::string(scan.opened().connector->name),
                              .files = std::ssize(arguments.files),
                              .splits = std::ssize(scan.plan().splits),
                              .rows = rows,
                              .schema = scan.schema()});
    report_.is_one_stream = sink().traits().one_stream || scan.limit();
    report_.is_atomic = sink().traits().atomic;
  }

  /// A sink checks them in Prepare, which may already change the destination.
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
    if (destination_.connector->check_columns == nullptr) return Status::OK();
    std::vector<std::shared_ptr<arrow::Schema>> schemas(report_.tables.size());
    std::ranges::transform(report_.tables, schemas.begin(), &CopyReport::Table::schema);
    return destination_.connector->check_columns(schemas, options());
  }

  Status Transfer(Scan& scan, const std::string& name) {
    if (rejects_) rejects_->StartTable(*scan.schema());
    const auto digests = [&]() -> Result<std::map<std::string, std::string>> {
      if (checkpoint_) return checkpoint_->digests();
      return ContentDigests(scan.opened().arguments.files, context_);
    };
    const TableInfo table{.schema = scan.schema(),
                          .name = name,
                          .part = scan.opened().PartName(options()),
                          .content_digests = digests};
    ARROW_ASSIGN_OR_RAISE(const std::string state, checkpoint_
                                                       ? checkpoint_->Prepare(table, scan.plan())
                                                       : sink().Prepare(table));
    if (verifier_ && !resumes()) ARROW_RETURN_NOT_OK(verifier_->StartTable(scan.schema()));
    return checkpoint_ ? runner_.RunSteps(scan, state, *checkpoint_) : runner_.Run(scan, state);
  }

  Status Commit() {
    if (only_plans()) return CheckColumnsOfAllTables();
    Count();
    if (report_.rows_read != report_.rows_written + report_.rows_rejected) {
      return DataError("{} were read, but {} written and {} rejected",
                       Counted(report_.rows_read, "row"), report_.rows_written,
                       report_.rows_rejected)
          .Remedy("this is a fault in rowferry; please report it");
    }
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
    const auto commit = [this] {
      // First, so that no destination is ever complete without the record of what it lacks.
      ARROW_RETURN_NOT_OK(CommitRejects());
      return sink().Commit(Receipts());
    };
    return checkpoint_ ? checkpoint_->Commit(commit) : commit();
  }

  Status CommitRejects() {
    if (!rejects_ || report_.is_dry_run || std::exchange(rejects_committed_, true)) {
      return Status::OK();
    }
    return rejects_->Commit();
  }

  Status Verify(const std::atomic<bool>* cancelled) {
    if (resumes()) ARROW_RETURN_NOT_OK(DigestSourceAgain());
    ARROW_RETURN_NOT_OK(verifier_->Check(Receipts(), cancelled));
    report_.is_verified = true;
    return Status::OK();
  }

  /// The digests of earlier runs ended with them.
  Status DigestSourceAgain() {
    ARROW_ASSIGN_OR_RAISE(std::vector<OpenedSource> tables, OpenTables());
    ARROW_ASSIGN_OR_RAISE(const auto scan, Scan::Make(std::move(tables.front()), context_));
    ARROW_RETURN_NOT_OK(verifier_->StartTable(scan->schema()));
    MergedSplits batches(*scan, context_);
    while (true) {
      ARROW_ASSIGN_OR_RAISE(const std::optional<Batch> batch, batches.Next());
      if (!batch) return scan->Verify();
      ARROW_RETURN_NOT_OK(verifier_->AddSent(*batch));
    }
  }

  std::span<const std::string> sources_;
  const std::string& location_;
  Context& context_;
  CopyReport& report_;
  OpenedSink destination_;
  std::unique_ptr<proof::Verifier> verifier_;
  std::unique_ptr<Checkpoint> checkpoint_;
  std::unique_ptr<RejectLog> rejects_;
  Runner runner_;
  int64_t rows_read_earlier_ = 0;
  bool rejects_committed_ = false;
  bool is_committed_ = false;
};

Status CopyRows(std::span<const std::string> sources, const std::string& destination,
                Context& context, const std::atomic<bool>* cancelled, CopyReport& report) {
  report = {.is_dry_run = context.options().Flag(kDryRun)};
  if (sources.empty()) return UsageError("there is no source");
  const bool is_store = FindStore(destination, Role::kWriting) != nullptr;
  const std::string location = is_store ? destination : CompressedName(destination, context);
  report.destination = WithoutSecrets(location);
  ARROW_ASSIGN_OR_RAISE(OpenedSink sink, OpenSink(location, context));
  CopyJob job(sources, location, std::move(sink), context, report);
  const Status status = job.Run(cancelled);
  job.Count();
  if (!status.ok()) report.aftermath = job.Abort();
  return status;
}

}  // namespace

Status Copy(std::span<const std::string> sources, const std::string& destination,
            const Options& options, Observer observer, CopyReport& report) {
  std::vector<std::string> others{destination, options.Text(kRejects), options.Text(kCheckpoint)};
  others.insert(others.end(), sources.begin(), sources.end());
  ARROW_ASSIGN_OR_RAISE(const auto file,
                        proof::ReportFile::Open("copy", options, others, observer));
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
