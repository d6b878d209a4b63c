#include "c_api/run_state.h"

#include <cerrno>
#include <utility>

namespace rowferry::c_api {
namespace {

struct KindInC {
  const char* name;
  int code;
};

KindInC InC(ErrorKind kind) {
  switch (kind) {
    case ErrorKind::kUsage:
      return {"usage", EINVAL};
    case ErrorKind::kData:
      return {"data", EINVAL};
    case ErrorKind::kIo:
      return {"io", EIO};
    case ErrorKind::kCancelled:
      return {"cancelled", ECANCELED};
  }
  std::unreachable();
}

Status WithoutExceptions(const std::function<Status()>& work) {
  try {
    return work();
  } catch (...) {
    return StatusOfCurrentException();
  }
}

}  // namespace

int RunState::Attempt(const std::function<Status()>& work) noexcept {
  try {
    const Status status = WithoutExceptions(work);
    return status.ok() ? 0 : Record(status);
  } catch (...) {
    error_parts_.clear();  // There was not even the memory to describe it.
    return ENOMEM;
  }
}

const char* RunState::ErrorPart(std::string_view part) const {
  const auto found = error_parts_.find(part);
  return found == error_parts_.end() || found->second.empty() ? nullptr : found->second.c_str();
}

void RunState::AddAftermath(const std::string& aftermath) {
  if (aftermath.empty()) return;
  error_parts_["output"] = aftermath;
  error_parts_["message"] += "\n  output: " + aftermath;
}

void RunState::NoteFailedRead(const Status& failure) {
  const std::scoped_lock lock(mutex_);
  failed_read_ &= failure;
}

int RunState::Record(const Status& failure) {
  Error error = Error::From(failure);
  if (const std::scoped_lock lock(mutex_); !failed_read_.ok()) {
    const Error read = Error::From(failed_read_);
    if (read.kind == ErrorKind::kCancelled || read.place.location == error.place.location) {
      error = read;
    }
  }
  const Place& place = error.place;
  const KindInC kind = InC(error.kind);
  const std::string row = place.row > 0 ? std::to_string(place.row) : "";
  const bool is_cell = place.row > 0 && place.sheet_column >= 0;
  std::string message = error.ToStatus().message();
  if (!error.remedy.empty()) message += "\n  remedy: " + error.remedy;

  error_parts_ = {{"message", message},
                  {"kind", kind.name},
                  {"cause", error.cause},
                  {"remedy", error.remedy},
                  {"location", place.location},
                  {"sheet", place.sheet},
                  {"cell", is_cell ? ColumnLetters(place.sheet_column) + row : ""},
                  {"row", row},
                  {"key", place.key},
                  {"column", place.column},
                  {"no_table", error.is_no_table ? "true" : ""}};
  return kind.code;
}

}  // namespace rowferry::c_api
