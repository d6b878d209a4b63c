#pragma once

#include <atomic>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "engine/scan.h"

namespace rowferry {

namespace proof {
class Checkpoint;
}

/// Moves tables into one sink on the threads of this process, and gathers the receipts.
class Runner {
 public:
  Runner(Sink& sink, Context& context) : sink_(sink), context_(context) {}

  /// It is shown each batch that the sink accepts, from any thread.
  void set_on_batch(std::function<Status(const Batch&)> handler) { on_batch_ = std::move(handler); }

  /// `state` is what the sink's Prepare returned for this table.
  Status Run(Scan& scan, const std::string& state);
  /// Does the steps that `checkpoint` lacks. The receipts go to it.
  Status RunSteps(Scan& scan, const std::string& state, proof::Checkpoint& checkpoint);

  [[nodiscard]] const std::vector<Receipt>& receipts() const { return receipts_; }
  /// Rejected rows too.
  [[nodiscard]] int64_t rows_read() const { return rows_read_; }

 private:
  using SplitWork = std::function<Status(const WriterTask&)>;

  Status ForEachSplit(const Scan& scan, WriterTask common, bool in_turn, const SplitWork& work);
  Status RunStepsOfSplit(Scan& scan, WriterTask task, proof::Checkpoint& checkpoint);
  /// Nothing if another split has failed the run.
  Result<std::optional<Receipt>> Pump(SplitReader& reader, const WriterTask& task);
  [[nodiscard]] bool IsOvertaken(int64_t split) const;

  Sink& sink_;
  Context& context_;
  std::function<Status(const Batch&)> on_batch_;
  std::vector<Receipt> receipts_;
  std::atomic<int64_t> rows_read_ = 0;
  std::atomic<int64_t> first_failed_split_ = INT64_MAX;
};

}  // namespace rowferry
