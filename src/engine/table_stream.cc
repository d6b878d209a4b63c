#include "engine/table_stream.h"

#include "engine/scan.h"

namespace rowferry {
namespace {

class ScanStream final : public TableStream {
 public:
  ScanStream(std::unique_ptr<Scan> scan, Context& context)
      : context_(context), scan_(std::move(scan)), batches_(*scan_, context) {}
  ~ScanStream() override { context_.SayTallies(); }

  [[nodiscard]] const std::shared_ptr<arrow::Schema>& schema() const override {
    return scan_->schema();
  }

  Result<std::shared_ptr<arrow::RecordBatch>> Next() override {
    while (!finished_) {
      ARROW_ASSIGN_OR_RAISE(const std::optional<Batch> batch, batches_.Next());
      if (!batch) {
        finished_ = true;
        ARROW_RETURN_NOT_OK(scan_->Verify());
        context_.SayTallies();
      } else if (!batch->rejected.empty()) {
        return batch->rejected.front().error;
      } else if (batch->num_rows() > 0) {
        context_.progress().rows += batch->num_rows();
        return batch->rows;
      }
    }
    return nullptr;
  }

  [[nodiscard]] std::string format() const override {
    return std::string(scan_->opened().connector->name);
  }

  [[nodiscard]] std::optional<int64_t> known_rows() const override {
    const std::optional<int64_t> rows = scan_->plan().rows;
    if (!rows || scan_->opened().arguments.request.where) return std::nullopt;
    return std::min(*rows, scan_->limit().value_or(*rows));
  }

  Status Describe(nlohmann::ordered_json& facts) override {
    return scan_->opened().source->Describe(facts);
  }

 private:
  Context& context_;
  std::unique_ptr<Scan> scan_;
  MergedSplits batches_;
  bool finished_ = false;
};

}  // namespace

Result<std::unique_ptr<TableStream>> TableStream::Open(std::span<const std::string> locations,
                                                       Context& context, Use use) try {
  ARROW_ASSIGN_OR_RAISE(ScanRequest request, ScanRequest::FromOptions(context.options()));
  request.schema_only = use == Use::kSchema && !request.where;
  ARROW_ASSIGN_OR_RAISE(OpenedSource opened, OpenSource(locations, std::move(request), context));
  ARROW_RETURN_NOT_OK(CheckOptionsApply(context.options(), {&opened.connector, 1}, nullptr));
  return Of(std::move(opened), context);
} catch (...) {
  return StatusOfCurrentException();
}

Result<std::unique_ptr<TableStream>> TableStream::Of(OpenedSource opened, Context& context) {
  ARROW_ASSIGN_OR_RAISE(auto scan, Scan::Make(std::move(opened), context));
  return std::make_unique<ScanStream>(std::move(scan), context);
}

}  // namespace rowferry
