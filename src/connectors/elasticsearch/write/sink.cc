#include "connectors/elasticsearch/write/sink.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <array>
#include <set>

#include "connectors/elasticsearch/conventions.h"
#include "connectors/elasticsearch/spelling.h"
#include "connectors/elasticsearch/write/action_encoder.h"
#include "connectors/elasticsearch/write/bulk_sender.h"
#include "connectors/elasticsearch/write/definition.h"
#include "connectors/elasticsearch/write/replacement.h"
#include "core/resumable.h"
#include "core/store_options.h"
#include "core/text.h"

namespace rowferry::elasticsearch {
namespace {

/// What the writers of one process share.
struct Load {
  WriteSettings settings;
  IdSeeds seeds;
  std::unique_ptr<Targets> targets;
  const Target* target = nullptr;  ///< Null if it differs from row to row.
  WriteCounts counts;
  std::atomic<bool> has_lasting_ids = true;
  std::mutex origins_mutex;
  std::set<std::string> origins;  ///< The first two indices that rows came from.
};

class IndexWriter final : public SplitWriter {
 public:
  IndexWriter(Load& load, const WriterTask& task, BulkPolicy policy, Client& client, Pacer& pacer,
              std::string location, Context& context)
      : load_(load),
        receipt_{.split = task.split, .attempt = task.attempt},
        most_held_bytes_(task.memory_bytes / 2),
        location_{.location = std::move(location)},
        context_(context),
        ids_(load.seeds, task.split),
        sender_(client, std::move(policy), load.counts, pacer, context) {}

  Status Write(const Batch& batch) override {
    return At(location_, WriteRows(std::make_shared<const Batch>(batch)));
  }

  Result<Receipt> Finish() override {
    ARROW_ASSIGN_OR_RAISE(receipt_.rows, At(location_, sender_.Finish()));
    WireWriter names;
    names.Integer(std::ssize(written_));
    for (const Target* target : written_) names.Text(target->name);
    receipt_.detail = names.Finish();
    return receipt_;
  }

 private:
  Status WriteRows(const std::shared_ptr<const Batch>& batch) {
    if (batch->num_rows() == 0) return Status::OK();
    const WriteSettings& settings = load_.settings;
    if (settings.id.empty() && !ids_.StartBatch(*batch)) {
      load_.has_lasting_ids = false;
      context_.Say(
          Severity::kWarning,
          "rows from a pipe get ids for this run alone, so a second run would add them again; "
          "pass --key to avoid that");
    }
    if (!settings.id.empty() || batch->origin.keys) ARROW_RETURN_NOT_OK(WatchOrigins(*batch->rows));
    ARROW_ASSIGN_OR_RAISE(const auto encoder,
                          ActionEncoder::Make(*batch->rows, settings, load_.target, *load_.targets,
                                              ids_, context_.time_zone()));
    for (int64_t row = 0; row < batch->num_rows(); ++row) {
      ARROW_RETURN_NOT_OK(encoder->Encode(row, action_));
      ARROW_RETURN_NOT_OK(Send(batch, row));
    }
    // A lane that fills slowly would keep ever more batches alive.
    held_bytes_ += batch->ByteSize();
    if (held_bytes_ < most_held_bytes_) return Status::OK();
    held_bytes_ = 0;
    return sender_.Flush();
  }

  // An id is unique only within its index.
  Status WatchOrigins(const arrow::RecordBatch& rows) {
    if (load_.settings.origin_index_column < 0) return Status::OK();
    const std::scoped_lock lock(load_.origins_mutex);
    ARROW_ASSIGN_OR_RAISE(
        const auto names,
        ValueFormatter::Make(*rows.columns()[load_.settings.origin_index_column]));
    std::string name;
    for (int64_t row = 0; row < rows.num_rows() && load_.origins.size() < 2; ++row) {
      name.clear();
      names->AppendText(row, name);
      load_.origins.insert(name);
    }
    if (load_.origins.size() > 1) context_.Say(Severity::kWarning, kSharedIdsWarning);
    return Status::OK();
  }

  Status Send(const std::shared_ptr<const Batch>& batch, int64_t row) {
    if (const std::optional<Refusal>& refusal = action_.refusal) {
      return sender_.Reject(
          batch->Reject(row, refusal->column,
                        {.cause = refusal->cause,
                         .remedy = refusal->remedy.empty()
                                       ? "correct the row, or pass --rejects FILE to set it aside"
                                       : refusal->remedy}));
    }
    written_.insert(action_.target);
    const WriteSettings& settings = load_.settings;
    const bool may_exist = settings.operation == Operation::kCreate
                               ? settings.id.empty()
                               : action_.target->is_data_stream || !settings.version.empty();
    return sender_.Add(action_.lines, {.batch = batch,
                                       .row = row,
                                       .may_exist = may_exist,
                                       .id_hash = std::hash<std::string>()(action_.id)});
  }

  Load& load_;
  Receipt receipt_;
  int64_t most_held_bytes_;
  int64_t held_bytes_ = 0;
  Place location_;
  Context& context_;
  RowIds ids_;
  Action action_;
  std::set<const Target*> written_;
  BulkSender sender_;
};

class IndexSink final : public Sink, public ResumableSink {
 public:
  IndexSink(Endpoint endpoint, Context& context)
      : endpoint_(std::move(endpoint)),
        context_(context),
        pacer_(context),
        client_(endpoint_.cluster, context, endpoint_.options.Integer(kOutConcurrency)) {}

  // Only one stream can keep the order of the rows that share a key.
  [[nodiscard]] SinkTraits traits() const override {
    const bool is_keyed = options().Has(kKey) || (load_ && !load_->settings.id.empty());
    return {.one_stream = is_keyed && !options().Flag(kOutUnordered), .atomic = false};
  }

  Result<std::string> Prepare(const TableInfo& table) override { return At(place(), Start(table)); }

  [[nodiscard]] Status CheckResumable() const override {
    if (options().Flag(kOverwrite)) {
      return UsageError("--checkpoint cannot continue a copy that replaces an index")
          .Remedy("copy into a new index, without --overwrite");
    }
    const bool has_script =
        std::ranges::any_of(std::array{"update.script.inline", "update.script.stored"},
                            [this](const char* key) { return endpoint_.keys.Has(key); });
    const bool has_key = options().Has(kKey) || endpoint_.keys.Has("mapping.id");
    if (has_script || (OperationOf(options()) == Operation::kCreate && has_key)) {
      return UsageError("--checkpoint may send a row twice, which {} cannot take",
                        has_script ? "a script" : "--out-operation create")
          .Remedy("leave out one of them");
    }
    return Status::OK();
  }

  /// The state holds the seeds of the ids, so a step that is repeated replaces its own documents.
  Result<std::string> Resume(const TableInfo& table, const std::string& state) override {
    ARROW_RETURN_NOT_OK(At(place(), Join(*table.schema, state)));
    return state;
  }

  Result<std::unique_ptr<SplitWriter>> OpenWriter(const WriterTask& task) override {
    ARROW_RETURN_NOT_OK(At(place(), Join(*task.schema, task.state)));
    return std::make_unique<IndexWriter>(*load_, task, Policy(task.memory_bytes), client_, pacer_,
                                         endpoint_.location, context_);
  }

  Status Commit(std::span<const Receipt> receipts) override {
    if (replacement_) return At(place(), replacement_->Commit());
    if (!options().Flag(kOutRefresh)) return Status::OK();
    std::set<std::string> names;
    for (const Receipt& receipt : receipts) {
      WireReader in(receipt.detail);
      for (size_t count = in.Count(); count > 0; --count) names.insert(in.Text());
    }
    for (const std::string& name : names) ARROW_RETURN_NOT_OK(Refresh(name));
    return Status::OK();
  }

  std::string Abort() override {
    if (replacement_) return replacement_->Abort();
    const int64_t written = load_ ? load_->counts.written.load() : 0;
    const int64_t unanswered = load_ ? load_->counts.unanswered.load() : 0;
    if (written + unanswered == 0) return "no rows were written to " + endpoint_.location;
    std::string text = fmt::format("{} reached {}", Counted(written, "row"), endpoint_.location);
    if (unanswered > 0) text += fmt::format(", and {} may have", Counted(unanswered, "more row"));
    const WriteSettings& settings = load_->settings;
    if (!load_->has_lasting_ids || !settings.script.empty()) {
      return text + "; running the same copy again would apply them twice";
    }
    text += "; running the same copy again makes no duplicates";
    if (load_->seeds.by_location.empty()) return text;
    return text + ", but without --key the rows of a corrected file get new ids";
  }

 private:
  [[nodiscard]] const Options& options() const { return endpoint_.options; }
  [[nodiscard]] Place place() const { return {.location = endpoint_.location}; }

  [[nodiscard]] Json Definition(const arrow::Schema& schema, const WriteSettings& settings) const {
    return DefineIndex(schema, settings, context_.time_zone().name() != "UTC");
  }

  Result<std::string> Start(const TableInfo& table) {
    ARROW_ASSIGN_OR_RAISE(const WriteSettings settings,
                          WriteSettings::Make(endpoint_, *table.schema));
    std::map<std::string, std::string> digests;
    if (settings.id.empty() && table.content_digests) {
      ARROW_ASSIGN_OR_RAISE(digests, table.content_digests());
    }
    if (options().Flag(kOverwrite)) {
      ARROW_ASSIGN_OR_RAISE(replacement_, Replacement::Make(client_, endpoint_.index));
    }
    if (replacement_) {
      ARROW_RETURN_NOT_OK(replacement_->Start(Definition(*table.schema, settings),
                                              !CarriesDefinition(*table.schema)));
    }
    WireWriter out;
    out.Text(replacement_ ? replacement_->staging_name() : endpoint_.index);
    IdSeeds::Make(digests, table.part, options()).Write(out);
    std::string state = out.Finish();
    ARROW_RETURN_NOT_OK(Join(*table.schema, state));
    return state;
  }

  /// Sets up this process for the load, once.
  Status Join(const arrow::Schema& schema, const std::string& state) {
    const std::scoped_lock lock(mutex_);
    if (load_) return Status::OK();
    auto load = std::make_unique<Load>();
    WireReader in(state);
    const std::string index = in.Text();
    load->seeds = IdSeeds::Read(in);
    ARROW_RETURN_NOT_OK(in.Finish());
    ARROW_ASSIGN_OR_RAISE(load->settings, WriteSettings::Make(endpoint_, schema));
    const Operation operation = load->settings.operation;
    const bool creates = options().Flag(kOutCreateIndex) && operation != Operation::kUpdate &&
                         operation != Operation::kDelete;
    load->targets = std::make_unique<Targets>(
        client_, creates ? Definition(schema, load->settings) : Json(), context_);
    if (load->settings.index.empty()) {
      ARROW_ASSIGN_OR_RAISE(load->target, load->targets->Find(index));
    }
    load_ = std::move(load);
    return Status::OK();
  }

  [[nodiscard]] BulkPolicy Policy(int64_t memory_bytes) const {
    const WriteSettings& settings = load_->settings;
    const int64_t lanes = options().Integer(kOutConcurrency);
    int64_t most_bytes = options().Integer(kOutBulkSize);
    if (!options().Has(kOutBulkSize) && memory_bytes > 0)
      most_bytes = std::min(most_bytes, memory_bytes / (2 * lanes));
    int64_t most_items = INT32_MAX;
    for (const Option* limit : {&kOutBulkRows, &kMaxRate}) {
      if (options().Integer(*limit) > 0)
        most_items = std::min(most_items, options().Integer(*limit));
    }
    const int64_t retries =
        endpoint_.keys.Integer("batch.write.retry.count", endpoint_.cluster.retries);
    const bool to_stream = load_->target != nullptr && load_->target->is_data_stream;
    std::string path = fmt::format(
        "{}/_bulk?{}", load_->target ? '/' + PercentEncoded(load_->target->name) : "", kBulkFilter);
    if (options().Has(kOutPipeline))
      path += "&pipeline=" + PercentEncoded(options().Text(kOutPipeline));
    return {.path = path,
            .most_bytes = static_cast<size_t>(most_bytes),
            .most_items = static_cast<size_t>(most_items),
            .lanes = static_cast<size_t>(lanes),
            .retries = retries < 0 ? INT64_MAX : retries,
            .fixed_wait_seconds =
                static_cast<double>(endpoint_.keys.Integer("batch.write.retry.wait", 0)),
            .is_keyed = !settings.id.empty(),
            .is_scripted = !settings.script.empty(),
            .first_wins = !settings.id.empty() && (settings.operation == Operation::kCreate ||
                                                   to_stream || !settings.script.empty())};
  }

  // A refresh needs a privilege of its own, and the rows are stored without it.
  Status Refresh(const std::string& name) {
    const Result<Reply> reply =
        client_.Fetch({.method = "POST", .path = '/' + PercentEncoded(name) + "/_refresh"});
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
    if (reply.ok() && reply->ok()) return Status::OK();
    const Error error = reply.ok() ? reply->Refusal("the refresh") : Error::From(reply.status());
    context_.Say(Severity::kWarning,
                 "the rows are stored, but may not be searchable yet: " + error.cause);
    return Status::OK();
  }

  Endpoint endpoint_;
  Context& context_;
  Pacer pacer_;
  Client client_;
  std::unique_ptr<Replacement> replacement_;
  std::mutex mutex_;
  std::unique_ptr<Load> load_;
};

}  // namespace

Result<std::unique_ptr<Sink>> MakeSink(const std::string& url, Context& context) {
  ARROW_ASSIGN_OR_RAISE(Endpoint endpoint, Endpoint::Make(url, End::kDestination, context));
  if (!endpoint.uri_query.empty()) return UsageError("a destination takes no query");
  const bool is_template = IsIndexTemplate(endpoint.index);
  if (const Status valid = is_template ? Status::OK() : CheckIndexName(endpoint.index);
      !valid.ok()) {
    return UsageError("{}", Error::From(valid).cause);
  }
  if (endpoint.options.Flag(kOverwrite)) {
    if (is_template) return UsageError("--overwrite replaces one index, not one for each row");
    const Operation operation = OperationOf(endpoint.options);
    if (operation == Operation::kUpdate || operation == Operation::kDelete) {
      return UsageError("--overwrite leaves no documents to {}",
                        endpoint.options.Text(kOutOperation));
    }
  }
  return std::make_unique<IndexSink>(std::move(endpoint), context);
}

}  // namespace rowferry::elasticsearch
