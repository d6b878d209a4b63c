#pragma once

#include <atomic>
#include <deque>
#include <list>
#include <memory>
#include <optional>

#include "engine/open.h"
#include "engine/transform.h"

namespace rowferry {

/// A planned source, whose batches come out transformed.
class Scan {
 public:
  static Result<std::unique_ptr<Scan>> Make(OpenedSource opened, Context& context);

  [[nodiscard]] const OpenedSource& opened() const { return opened_; }
  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] const std::shared_ptr<arrow::Schema>& schema() const {
    return transform_ ? transform_->schema() : plan_.schema;
  }
  [[nodiscard]] std::optional<int64_t> limit() const { return opened_.arguments.request.limit; }

  /// Several splits may be read at once. The readers ignore --limit.
  Result<std::unique_ptr<SplitReader>> Read(size_t split);
  /// Call it before any commit. It fails if a file of the source has changed or, once every split
  /// was read to its end, if the rows are not those that were planned.
  Status CheckComplete();
  /// Works like CheckComplete, after other processes have read every split and found `rows` in all.
  Status VerifyTotal(int64_t rows);

 private:
  class Reader;

  Scan(OpenedSource opened, Context& context) : opened_(std::move(opened)), context_(context) {}

  /// A file that changes while it is read may look damaged, so this function reports the change
  /// instead.
  template <typename T>
  Result<T> Diagnosed(Result<T> result) const;

  OpenedSource opened_;
  Context& context_;
  Plan plan_;
  /// It is null if the source's rows are already transformed.
  std::unique_ptr<Transform> transform_;
  std::atomic<int64_t> source_rows_ = 0;
  std::atomic<size_t> finished_splits_ = 0;
};

/// All splits of a scan as one stream, up to the limit. It reads ahead in several splits at once,
/// within the budget for batches in transit.
class MergedSplits final : public SplitReader {
 public:
  MergedSplits(Scan& scan, Context& context);

  Result<std::optional<Batch>> Next() override;

 private:
  /// What one task read of one split.
  struct Portion {
    std::deque<Batch> batches;
    Status status;  ///< A failure counts only once the batches before it are used.
    bool is_last = false;
    int64_t bytes = 0;
  };

  struct Lane {
    Lane(size_t index, ThreadPool& pool) : split(index), portion(pool) {}

    size_t split;
    std::unique_ptr<SplitReader> reader;
    TaskQueue<Result<Portion>> portion;
  };

  [[nodiscard]] size_t MaxLanes() const;
  Status Fill(Lane& lane, Portion& portion) const;
  void StartPortion(Lane& lane);
  Status TakePortion();
  Batch ApplyLimit(Batch batch);

  Scan& scan_;
  Context& context_;
  int64_t portion_bytes_;
  std::optional<int64_t> heaviest_portion_;
  std::optional<int64_t> rows_left_;
  size_t next_split_ = 0;
  Portion current_;
  std::list<Lane> lanes_;
};

}  // namespace rowferry
