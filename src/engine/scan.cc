#include "engine/scan.h"

#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>

#include "core/text.h"

namespace rowferry {
namespace {

constexpr int64_t kPortionBytes = 2 << 20;
// A store's splits wait for the network, so several are worth having open even on one thread.
constexpr size_t kLeastUnorderedLanes = 4;

/// The extension is only named in the metadata, unless pandas has registered it in this process.
bool HoldsPeriods(const arrow::Field& field) {
  constexpr std::string_view kName = "pandas.period";
  if (const auto* type = dynamic_cast<const arrow::ExtensionType*>(field.type().get())) {
    return type->extension_name() == kName || HoldsPeriods(*field.WithType(type->storage_type()));
  }
  const auto& metadata = field.metadata();
  return (metadata && metadata->Get("ARROW:extension:name").ValueOr("") == kName) ||
         std::ranges::any_of(field.type()->fields(),
                             [](const auto& part) { return HoldsPeriods(*part); });
}

}  // namespace

class Scan::Reader final : public SplitReader {
 public:
  Reader(Scan& scan, std::unique_ptr<SplitReader> source)
      : scan_(scan), source_(std::move(source)) {}

  Result<std::optional<Batch>> Next() override {
    ARROW_RETURN_NOT_OK(scan_.context_.CheckCancelled());
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, source_->Next());
    if (!batch) {
      ++scan_.finished_splits_;
      return batch;
    }
    scan_.source_rows_ += batch->num_rows() + std::ssize(batch->rejected);
    return scan_.transform_->Apply(std::move(*batch));
  }

 private:
  Scan& scan_;
  std::unique_ptr<SplitReader> source_;
};

Result<std::unique_ptr<Scan>> Scan::Make(OpenedSource opened, Context& context) {
  std::unique_ptr<Scan> scan(new Scan(std::move(opened), context));
  ARROW_ASSIGN_OR_RAISE(scan->plan_, scan->opened_.source->MakePlan());
  for (const auto& field : scan->plan_.schema->fields()) {
    if (!HoldsPeriods(*field)) continue;
    context.Say(Severity::kWarning,
                fmt::format("column {} holds periods of pandas, which arrive as counts since 1970; "
                            "convert them first, with to_timestamp() or astype(str)",
                            Quoted(field->name())));
  }
  ARROW_ASSIGN_OR_RAISE(scan->transform_,
                        Transform::Make(scan->plan_, scan->opened_.arguments.request, context));
  return scan;
}

Result<std::unique_ptr<SplitReader>> Scan::Read(size_t split) {
  ARROW_ASSIGN_OR_RAISE(auto source, opened_.source->Read(plan_, split));
  return std::make_unique<Reader>(*this, std::move(source));
}

Status Scan::Verify() {
  if (limit() || finished_splits_ != plan_.splits.size()) return Status::OK();
  return opened_.source->Verify(source_rows_);
}

MergedSplits::MergedSplits(Scan& scan, Context& context)
    : scan_(scan), context_(context), portion_bytes_(kPortionBytes), rows_left_(scan.limit()) {
  // A portion ends with the batch that fills it, so it may weigh a few times as much.
  most_lanes_ = context.TasksInFlight(4 * kPortionBytes, context.memory().transit_share());
  if (!scan.plan().ordered) most_lanes_ = std::max(most_lanes_, kLeastUnorderedLanes);
  // Under a limit nothing is read before it is needed.
  if (rows_left_) {
    most_lanes_ = 1;
    portion_bytes_ = 1;
  }
}

Result<std::optional<Batch>> MergedSplits::Next() {
  while (rows_left_ != 0 && current_.batches.empty()) {
    ARROW_RETURN_NOT_OK(current_.status);
    if (lanes_.empty() && next_split_ == scan_.plan().splits.size()) return std::nullopt;
    ARROW_RETURN_NOT_OK(TakePortion());
  }
  if (rows_left_ == 0) return std::nullopt;
  Batch batch = std::move(current_.batches.front());
  current_.batches.pop_front();
  return ApplyLimit(std::move(batch));
}

Status MergedSplits::Fill(Lane& lane, Portion& portion) const {
  if (!lane.reader) {
    ARROW_ASSIGN_OR_RAISE(lane.reader, scan_.Read(lane.split));
  }
  for (int64_t bytes = 0; bytes < portion_bytes_;) {
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, lane.reader->Next());
    if (!batch) {
      portion.is_last = true;
      lane.reader.reset();
      break;
    }
    // Rejected rows are heavy, and without --rejects the first one ends the run.
    bytes += batch->rejected.empty() ? batch->ByteSize() + 1 : portion_bytes_;
    portion.batches.push_back(std::move(*batch));
  }
  return Status::OK();
}

void MergedSplits::StartPortion(Lane& lane) {
  lane.portion.Push([this, &lane]() -> Result<Portion> {
    Portion portion;
    portion.status = Fill(lane, portion);
    return portion;
  });
}

Status MergedSplits::TakePortion() {
  while (lanes_.size() < most_lanes_ && next_split_ < scan_.plan().splits.size()) {
    StartPortion(lanes_.emplace_back(next_split_++, context_.pool()));
  }
  Lane& lane = lanes_.front();
  if (lane.portion.empty()) StartPortion(lane);
  ARROW_ASSIGN_OR_RAISE(current_, lane.portion.Pop());
  if (current_.is_last) {
    lanes_.pop_front();
  } else if (current_.status.ok() && !rows_left_) {
    StartPortion(lane);
    if (!scan_.plan().ordered) lanes_.splice(lanes_.end(), lanes_, lanes_.begin());
  }
  return Status::OK();
}

Batch MergedSplits::ApplyLimit(Batch batch) {
  if (!rows_left_) return batch;
  const int64_t wanted = *rows_left_;
  if (batch.num_rows() >= wanted) {
    std::erase_if(batch.rejected, [wanted](const auto& row) { return row.position >= wanted; });
    batch = batch.Slice(0, wanted);
  }
  rows_left_ = wanted - batch.num_rows();
  return batch;
}

}  // namespace rowferry
