#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "core/context.h"

namespace rowferry::c_api {

/// What a RowferryRun shares with its stream, either of which may go first.
class RunState {
 public:
  /// Calls `work`, lets no exception out, and turns a failure into an errno value and error parts.
  int Attempt(const std::function<Status()>& work) noexcept;

  /// Null if the last failure has no such part.
  [[nodiscard]] const char* ErrorPart(std::string_view part) const;

  std::atomic<bool>& cancelled() { return cancelled_; }

 private:
  int Record(const Status& failure);

  std::atomic<bool> cancelled_ = false;
  std::map<std::string_view, std::string> error_parts_;
};

}  // namespace rowferry::c_api
