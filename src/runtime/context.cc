#include "runtime/context.h"

#include "core/linux.h"
#include "core/text.h"
#include "options/common_options.h"
#include "runtime/inexact.h"
#include "runtime/run_settings.h"
#include "types/time_zone.h"

namespace rowferry {
namespace {

constexpr size_t kPlacesShown = 5;

int ThreadCount(const RunSettings& settings) {
  if (settings.threads) return *settings.threads;
  // The allocators keep a few MiB for each thread, which a small budget has no room for.
  constexpr int64_t kBytesPerThread = 16 << 20;
  const int64_t affordable = std::max<int64_t>(settings.memory_bytes / kBytesPerThread, 2);
  return static_cast<int>(std::min<int64_t>(os::UsableCores(), affordable));
}

/// Leaves out the file and the sheet where they repeat those of the place before.
std::string ListPlaces(const std::set<Place>& places) {
  std::string list;
  const Place* previous = nullptr;
  for (const Place& place : places) {
    Place shown = place;
    if (previous != nullptr && previous->location == place.location) {
      shown.location.clear();
      if (previous->sheet == place.sheet) shown.sheet.clear();
    }
    const std::string text = shown.ToString();
    list += list.empty() || text.empty() ? text : "; " + text;
    previous = &place;
  }
  return list;
}

}  // namespace

RunSettings RunSettings::From(const Options& options) {
  RunSettings settings{.memory_bytes = options.Integer(kMemory),
                       .time_zone = options.Text(kTimezone),
                       .rounds = options.Flag(kRound),
                       .max_rows_per_second = options.Integer(kMaxRate)};
  if (options.Has(kThreads)) settings.threads = static_cast<int>(options.Integer(kThreads));
  if (options.Has(kTempDir)) settings.temp_dir = options.Text(kTempDir);
  return settings;
}

Result<std::unique_ptr<Context>> Context::Make(Options options, Observer observer) {
  ARROW_ASSIGN_OR_RAISE(auto zone, TimeZone::Find(RunSettings::From(options).time_zone));
  return std::unique_ptr<Context>(
      new Context(std::move(options), std::move(observer), std::move(zone)));
}

Context::Context(Options options, Observer observer, std::shared_ptr<const TimeZone> time_zone)
    : options_(std::move(options)),
      observer_(std::move(observer)),
      time_zone_(std::move(time_zone)),
      memory_(RunSettings::From(options_).memory_bytes),
      pool_(ThreadCount(RunSettings::From(options_))) {
  if (observer_.progress == nullptr) observer_.progress = &unobserved_progress_;
}

std::string Context::temp_dir() const {
  if (auto given = RunSettings::From(options_).temp_dir) return *std::move(given);
  const std::string folder = Environment("TMPDIR");
  return folder.empty() ? "/tmp" : folder;
}

FileSystemRegistry& Context::file_systems(std::shared_ptr<FileSystemRegistry> (*make)(Context&)) {
  std::call_once(file_systems_made_, [&] { file_systems_ = make(*this); });
  return *file_systems_;
}

size_t Context::TasksInFlight(int64_t task_bytes, int64_t share_bytes) const {
  return std::clamp<int64_t>(share_bytes / std::max<int64_t>(task_bytes, 1), 1,
                             int64_t{2} * pool_.threads());
}

Status Context::CheckCancelled() const {
  if (observer_.cancelled == nullptr || !observer_.cancelled->load()) return Status::OK();
  return Error{.kind = ErrorKind::kCancelled, .cause = "interrupted"};
}

void Context::Say(Severity severity, const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (observer_.on_message && said_.insert(message).second) {
    observer_.on_message(severity, Printable(message));
  }
}

void Context::Tally(Severity severity, const std::string& what, const Place& place, int64_t count) {
  if (count == 0) return;
  const std::scoped_lock lock(mutex_);
  Tallied& tally = tallies_[what];
  tally.severity = severity;
  tally.count += count;
  std::set<Place>& places = tally.first_places;
  if (places.size() == kPlacesShown && *places.rbegin() < place) return;
  places.insert(place);
  if (places.size() > kPlacesShown) places.erase(std::prev(places.end()));
}

void Context::SayTallies() {
  std::unique_lock lock(mutex_);
  const std::map<std::string, Tallied> tallies = std::exchange(tallies_, {});
  lock.unlock();
  for (const auto& [what, tally] : tallies) {
    std::string message = fmt::format("{}: {}", what, Counted(tally.count, ""));
    if (const std::string places = ListPlaces(tally.first_places); !places.empty()) {
      const bool all_shown = std::cmp_equal(tally.count, tally.first_places.size());
      message += fmt::format(" ({} {})", all_shown ? "at" : "first at", places);
    }
    Say(tally.severity, message);
  }
}

Status Context::Reject(const RejectedRow& row) {
  if (!on_reject_) return row.error;
  ARROW_RETURN_NOT_OK(on_reject_(row));
  ++rows_rejected_;
  return Status::OK();
}

}  // namespace rowferry
