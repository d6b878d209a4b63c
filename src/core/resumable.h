#pragma once

#include <map>
#include <string>

#include "core/options.h"
#include "core/sink.h"
#include "core/source.h"

// What a connector adds to its Source or Sink so that --checkpoint can continue a copy. The copy
// then goes in steps: a split, or a run of keys in one. Each step has a writer and a receipt.

namespace rowferry {

inline constexpr Option kCheckpoint{
    .name = "checkpoint",
    .value_name = "FILE",
    .help =
        "Record the progress of a copy into a folder or a store in this file, so that the same "
        "command continues it after a kill or a failure."};
inline constexpr Option kCheckpointRows{
    .name = "checkpoint-rows",
    .type = OptionType::kInteger,
    .value_name = "N",
    .default_value = "250000",
    .help = "Record the progress through a store after about this many rows.",
    .min = 1};

/// For a store. Files need none: their plan holds as long as their content does.
class ResumableSource {
 public:
  virtual ~ResumableSource() = default;

  /// Called before MakePlan, to say what stands in the way.
  [[nodiscard]] virtual Status CheckResumable() const { return Status::OK(); }
  /// Whether Origin::keys ascend within each split, so that a step may end at any key.
  [[nodiscard]] virtual bool resumes_by_key() const = 0;
  /// Called instead of MakePlan, with the plan of the first run and the last key that was copied of
  /// each unfinished split. The schema and the number of splits must stay.
  virtual Result<Plan> Resume(Plan plan, const std::map<int64_t, std::string>& last_keys) = 0;
};

/// Its Commit takes the receipts of all steps, in order. WriterTask::attempt counts the steps of a
/// split, and a step that was cut short is written again.
class ResumableSink {
 public:
  virtual ~ResumableSink() = default;

  /// Called before Prepare, to say what stands in the way.
  [[nodiscard]] virtual Status CheckResumable() const { return Status::OK(); }
  /// Called instead of Prepare, with what that returned in the first run.
  virtual Result<std::string> Resume(const TableInfo& table, const std::string& state) = 0;
  /// Makes a step outlast the machine, before it is recorded. Any thread may call it.
  virtual Status Persist(const Receipt& /*receipt*/) { return Status::OK(); }
  /// Asked after a run that ended within Commit. If not, the commit is repeated.
  virtual bool HasCommitted(const std::string& /*state*/) { return false; }
  /// Called instead of Abort, to keep the finished steps.
  virtual void Suspend() {}
};

}  // namespace rowferry
