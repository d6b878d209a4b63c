#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "engine/scan.h"

namespace rowferry {

/// Moves tables into one sink on the threads of this process, and gathers the receipts.
class Runner {
 public:
  Runner(Sink& sink, Context& context) : sink_(sink), context_(context) {}

  /// `state` is what the sink's Prepare returned for this table.
  Status Run(Scan& scan, const std::string& state);

  [[nodiscard]] const std::vector<Receipt>& receipts() const { return receipts_; }
  /// Rejected rows too.
  [[nodiscard]] int64_t rows_read() const { return rows_read_; }

 private:
  Status RunEachSplit(Scan& scan, const WriterTask& common);
  Result<Receipt> Pump(SplitReader& reader, const WriterTask& task);
  [[nodiscard]] bool IsOvertaken(int64_t split) const;

  Sink& sink_;
  Context& context_;
  std::vector<Receipt> receipts_;
  std::atomic<int64_t> rows_read_ = 0;
  std::atomic<int64_t> first_failed_split_ = INT64_MAX;
};

}  // namespace rowferry
