#include "engine/scan.h"

#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <algorithm>
#include <array>

#include "core/text.h"
#include "io/view_file.h"
#include "runtime/real_bytes.h"
#include "storage/local_input.h"

namespace rowferry {
namespace {

constexpr int64_t kPortionBytes = 2 << 20;
// A store's splits wait for the network, so several are worth having open even on one thread.
constexpr size_t kMinUnorderedLanes = 4;
constexpr size_t kFirstLanes = 2;
constexpr int64_t kExpandedBatchBytes = 4 << 20;

/// Whether many values may share the same bytes.
bool IsEncoded(const std::shared_ptr<arrow::Field>& field) {
  using arrow::Type;
  constexpr std::array kEncoded{Type::DICTIONARY,  Type::RUN_END_ENCODED, Type::STRING_VIEW,
                                Type::BINARY_VIEW, Type::LIST_VIEW,       Type::LARGE_LIST_VIEW};
  return std::ranges::contains(kEncoded, field->type()->id()) ||
         std::ranges::any_of(field->type()->fields(), IsEncoded);
}

/// A source sizes its batches as it holds them. This cuts them to size as a step or a sink may
/// expand them.
class ExpandedSizeReader final : public SplitReader {
 public:
  explicit ExpandedSizeReader(std::unique_ptr<SplitReader> source) : source_(std::move(source)) {}

  Result<std::optional<Batch>> Next() override {
    if (!uncut_) {
      ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, source_->Next());
      if (!batch || RealBytes(*batch->rows) <= 2 * kExpandedBatchBytes) return batch;
      uncut_ = std::move(batch);
      next_row_ = 0;
    }
    Batch piece =
        uncut_->Slice(next_row_, RowsWithin(*uncut_->rows, next_row_, kExpandedBatchBytes));
    next_row_ += piece.num_rows();
    if (next_row_ == uncut_->num_rows()) uncut_.reset();
    return piece;
  }

 private:
  std::unique_ptr<SplitReader> source_;
  std::optional<Batch> uncut_;
  int64_t next_row_ = 0;
};

}  // namespace

template <typename T>
Result<T> Scan::Diagnosed(Result<T> result) const {
  if (result.ok() || result.status().IsCancelled()) return result;
  const InputFiles& files = opened_.arguments.files;
  const std::string location = Error::From(result.status()).place.location;
  const auto file = std::ranges::find(files, location, &InputFile::path);
  if (file == files.end()) return result;
  if (HasChanged(**file).ValueOr(false)) return ChangedWhileRead(location);
  return result;
}

/// Counts the rows that a source gives, before any step changes their number.
class Scan::Reader final : public SplitReader {
 public:
  Reader(Scan& scan, std::unique_ptr<SplitReader> source)
      : scan_(scan), source_(std::move(source)) {}

  Result<std::optional<Batch>> Next() override {
    ARROW_RETURN_NOT_OK(scan_.context_.CheckCancelled());
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, scan_.Diagnosed(source_->Next()));
    if (!batch) {
      if (!std::exchange(is_finished_, true)) ++scan_.finished_splits_;
      return batch;
    }
    scan_.source_rows_ += batch->num_rows() + std::ssize(batch->rejected);
    return batch;
  }

 private:
  Scan& scan_;
  std::unique_ptr<SplitReader> source_;
  bool is_finished_ = false;
};

Result<std::unique_ptr<Scan>> Scan::Make(OpenedSource opened, Context& context) {
  std::unique_ptr<Scan> scan(new Scan(std::move(opened), context));
  ARROW_ASSIGN_OR_RAISE(scan->plan_, scan->Diagnosed(scan->opened_.source->MakePlan()));
  if (scan->opened_.is_transformed) return scan;
  ARROW_ASSIGN_OR_RAISE(const auto options, TransformOptions::From(context.options()));
  ARROW_ASSIGN_OR_RAISE(
      scan->transform_,
      Transform::Make(scan->plan_, scan->opened_.arguments.request, options, context));
  return scan;
}

Result<std::unique_ptr<SplitReader>> Scan::Read(size_t split) {
  ARROW_ASSIGN_OR_RAISE(auto source, Diagnosed(opened_.source->Read(plan_, split)));
  std::unique_ptr<SplitReader> counted = std::make_unique<Reader>(*this, std::move(source));
  if (std::ranges::any_of(plan_.schema->fields(), IsEncoded)) {
    counted = std::make_unique<ExpandedSizeReader>(std::move(counted));
  }
  if (!transform_) return counted;
  return transform_->Wrap(std::move(counted), plan_.splits[split]);
}

Status Scan::CheckComplete() {
  if (!limit() && finished_splits_ == plan_.splits.size()) return VerifyTotal(source_rows_);
  return CheckUnchanged(opened_.arguments.files, context_);
}

Status Scan::VerifyTotal(int64_t rows) {
  const SourceArguments& arguments = opened_.arguments;
  ARROW_RETURN_NOT_OK(CheckUnchanged(arguments.files, context_));
  // A source may itself leave out rows for a filter or a limit. Only a store knows whether its
  // count was that of a snapshot, so it does its own checking.
  const bool is_exact =
      !arguments.files.empty() && !arguments.request.ForSource().where && !limit();
  if (is_exact && plan_.rows && *plan_.rows != rows) {
    return DataError("the source had {} when it was planned, but gave {}",
                     Counted(*plan_.rows, "row"), rows)
        .At({.location = arguments.files.size() == 1 ? arguments.files.front()->path() : ""})
        .Remedy("run again once nothing is writing it");
  }
  return opened_.source->CheckComplete(rows);
}

MergedSplits::MergedSplits(Scan& scan, Context& context)
    : scan_(scan), context_(context), portion_bytes_(kPortionBytes), rows_left_(scan.limit()) {
  // Under a limit nothing is read before it is needed.
  if (rows_left_) portion_bytes_ = 1;
}

size_t MergedSplits::MaxLanes() const {
  if (rows_left_) return 1;
  // A portion ends with the batch that fills it, so it may weigh a few times as much, and far more
  // if the rows are huge. Only the first one shows that.
  const int64_t bytes = std::max(4 * kPortionBytes, heaviest_portion_.value_or(0));
  size_t lanes = context_.TasksInFlight(bytes, context_.memory().transit_share());
  if (!heaviest_portion_) lanes = std::min(lanes, kFirstLanes);
  return scan_.plan().ordered ? lanes : std::max(lanes, kMinUnorderedLanes);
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
  while (portion.bytes < portion_bytes_) {
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, lane.reader->Next());
    if (!batch) {
      portion.is_last = true;
      lane.reader.reset();
      break;
    }
    // A batch with rejects ends the portion: they are large, and without --rejects the first one
    // ends the run.
    portion.bytes += batch->rejected.empty() ? batch->ByteSize() + 1 : portion_bytes_;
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
  while (lanes_.size() < MaxLanes() && next_split_ < scan_.plan().splits.size()) {
    StartPortion(lanes_.emplace_back(next_split_++, context_.pool()));
  }
  Lane& lane = lanes_.front();
  if (lane.portion.empty()) StartPortion(lane);
  ARROW_ASSIGN_OR_RAISE(current_, lane.portion.Pop());
  heaviest_portion_ = std::max(heaviest_portion_.value_or(0), current_.bytes);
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
