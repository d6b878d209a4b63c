#include "engine/copy.h"

#include "core/text.h"
#include "engine/digest.h"
#include "engine/open.h"
#include "engine/reject_log.h"
#include "engine/runner.h"

namespace rowferry {
namespace {

/// "orders" for in/orders.csv.gz and for es://host/orders.
std::string TableName(const OpenedSource& source) {
  const InputFiles& files = source.arguments.files;
  if (!files.empty() && files.front()->is_pipe()) return "";
  const std::string path =
      files.empty() ? WithoutSecrets(source.arguments.url) : files.front()->path();
  const std::string name = path.substr(path.rfind('/') + 1);
  if (files.empty()) return name;
  return name.substr(0, ToLower(name).rfind('.' + files.front()->extension()));
}

class CopyJob {
 public:
  CopyJob(OpenedSink destination, Context& context)
      : context_(context), destination_(std::move(destination)), runner_(sink(), context) {}

  Status Run(std::span<const std::string> sources, const std::string& destination) try {
    ARROW_ASSIGN_OR_RAISE(std::vector<OpenedSource> tables, OpenTables(sources));
    ARROW_ASSIGN_OR_RAISE(rejects_, RejectLog::Open(destination, context_));
    for (OpenedSource& table : tables) ARROW_RETURN_NOT_OK(CopyTable(std::move(table)));
    const CopyReport counts = Counts();
    if (counts.rows_read != counts.rows_written + counts.rows_rejected) {
      return DataError("{} were read, but {} written and {} rejected",
                       Counted(counts.rows_read, "row"), counts.rows_written, counts.rows_rejected)
          .Remedy("this is a fault in rowferry; please report it");
    }
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
    // First, so that no destination is ever complete without the record of what it lacks.
    ARROW_RETURN_NOT_OK(CommitRejects());
    return sink().Commit(runner_.receipts());
  } catch (...) {
    return StatusOfCurrentException();
  }

  std::string Abort() {
    std::string aftermath = sink().Abort();
    // A store keeps the rows that it got, so the rows that it did not get still matter.
    if (!sink().traits().atomic && Counts().rows_rejected > 0 && !CommitRejects().ok()) {
      aftermath += "; the rejected rows could not be saved";
    }
    return aftermath;
  }

  [[nodiscard]] CopyReport Counts() const {
    CopyReport report{.rows_read = runner_.rows_read(),
                      .rows_rejected = rejects_ ? rejects_->count() : 0};
    for (const Receipt& receipt : runner_.receipts()) report.rows_written += receipt.rows;
    return report;
  }

 private:
  [[nodiscard]] Sink& sink() const { return *destination_.sink; }

  Result<std::vector<OpenedSource>> OpenTables(std::span<const std::string> sources) {
    ARROW_ASSIGN_OR_RAISE(ScanRequest request, ScanRequest::FromOptions(context_.options()));
    request.allow_codes = sink().traits().takes_codes && !request.where;
    request.destination = destination_.connector->name;
    const size_t step = sink().traits().table_per_source ? 1 : sources.size();
    std::vector<OpenedSource> tables;
    std::vector<const Connector*> connectors;
    for (size_t first = 0; first < sources.size(); first += step) {
      ARROW_ASSIGN_OR_RAISE(tables.emplace_back(),
                            OpenSource(sources.subspan(first, step), request, context_));
      connectors.push_back(tables.back().connector);
    }
    ARROW_RETURN_NOT_OK(CheckOptionsApply(context_.options(), connectors, destination_.connector));
    return tables;
  }

  Status CopyTable(OpenedSource source) {
    const std::string name = TableName(source);
    ARROW_ASSIGN_OR_RAISE(const auto scan, Scan::Make(std::move(source), context_));
    if (rejects_) rejects_->StartTable(*scan->schema());
    const auto digests = [&] { return ContentDigests(scan->opened().arguments.files, context_); };
    ARROW_ASSIGN_OR_RAISE(
        const std::string state,
        sink().Prepare({.schema = scan->schema(), .name = name, .content_digests = digests}));
    return runner_.Run(*scan, state);
  }

  Status CommitRejects() {
    if (!rejects_ || std::exchange(rejects_committed_, true)) return Status::OK();
    return rejects_->Commit();
  }

  Context& context_;
  OpenedSink destination_;
  std::unique_ptr<RejectLog> rejects_;
  bool rejects_committed_ = false;
  Runner runner_;
};

}  // namespace

Status Copy(std::span<const std::string> sources, const std::string& destination, Context& context,
            CopyReport& report) {
  if (sources.empty()) return UsageError("there is no source");
  ARROW_ASSIGN_OR_RAISE(OpenedSink sink, OpenSink(destination, context));
  CopyJob job(std::move(sink), context);
  const Status status = job.Run(sources, destination);
  report = job.Counts();
  if (status.ok()) {
    context.SayTallies();
  } else {
    report.aftermath = job.Abort();
  }
  return status;
}

}  // namespace rowferry
