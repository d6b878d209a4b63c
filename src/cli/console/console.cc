#include "cli/console/console.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <string>
#include <system_error>

#include "cli/console/terminal.h"
#include "core/linux.h"
#include "core/text.h"
#include "runtime/context.h"

namespace rowferry {
namespace {

constexpr size_t kBarWidth = 24;

// An earlier estimate of the time left would be mostly noise.
constexpr double kSecondsBeforeEstimate = 2;

std::string FilledBar(double fraction) {
  const auto filled = static_cast<size_t>(fraction * kBarWidth);
  return fmt::format("[{:<{}}] {:3.0f}%", std::string(filled, '='), kBarWidth,
                     std::floor(fraction * 100));
}

// A mark that swings to and fro, for a run whose end is unknown.
std::string SwingingBar(double seconds) {
  constexpr std::string_view kMark = "<=>";
  constexpr size_t kTravel = kBarWidth - kMark.size();
  const size_t step = static_cast<size_t>(seconds * 10) % (2 * kTravel);
  const std::string gap(std::min(step, (2 * kTravel) - step), ' ');
  return fmt::format("[{:<{}}]", gap + std::string(kMark), kBarWidth);
}

// Returns a text such as "0.25 s", "12.3 s", "4 min 05 s" or "2 h 10 min".
std::string DurationText(double seconds) {
  if (seconds < 10) return fmt::format("{:.2f} s", seconds);
  if (seconds < 60) return fmt::format("{:.1f} s", seconds);
  const auto whole = static_cast<int64_t>(seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

// One line, narrower than `width`, that says how far a run is after `seconds`.
std::string ProgressBar(const Progress& progress, double seconds, size_t width) {
  const auto total = static_cast<double>(progress.work_total);
  const auto done = static_cast<double>(progress.work_done);
  const double fraction = total > 0 ? std::clamp(done / total, 0.0, 1.0) : 0;

  std::string line = total > 0 ? FilledBar(fraction) : SwingingBar(seconds);
  if (const int64_t rows = progress.rows; rows > 0) line += "  " + Counted(rows, "row");
  line += "  " + DurationText(seconds);
  if (seconds > kSecondsBeforeEstimate && fraction > 0.01 && fraction < 1) {
    line += fmt::format(", {} left", DurationText(seconds * (1 - fraction) / fraction));
  }
  // A line that wrapped could not be drawn over.
  line.resize(std::min(line.size(), width - 1));
  return line;
}

constexpr int kWrongCall = 2;

constexpr std::string_view kEraseLine = "\r\x1b[K";

// A short run ends before its bar could flicker.
constexpr std::chrono::milliseconds kFirstFrame{300};
constexpr std::chrono::milliseconds kFrame{100};

double NowInSeconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// An allocation can fail where no exception may pass, as in a destructor or a library's callback.
/// That is no fault in the program, so it must not look like a crash.
void ExitCleanlyWhenOutOfMemory(const int& failure_status) {
  static const int* exit_status = nullptr;
  exit_status = &failure_status;
  static const std::terminate_handler kCrash = std::set_terminate([] {
    try {
      if (std::current_exception()) throw;
    } catch (const std::bad_alloc&) {
      WriteToStderr("error: the machine is out of memory\n  remedy: lower --memory or --threads\n");
      _exit(*exit_status);
    } catch (...) {  // NOLINT(bugprone-empty-catch): the usual handler describes it.
    }
    kCrash();
  });
}

}  // namespace

Console::Console() : start_seconds_(NowInSeconds()), terminal_(Terminal::Of(STDERR_FILENO)) {
  os::KeepFreedMemory();
  // This is the C library's default. Unless it is set, libzip's date of each member costs a stat.
  setenv("TZ", ":/etc/localtime", /*replace=*/0);
  ExitCleanlyWhenOutOfMemory(failure_status_);
  HandleSignals();
}

Observer Console::observer() {
  auto on_message = [this](Severity severity, const std::string& text) {
    if (severity == Severity::kWarning) {
      Write(fmt::format("{} {}\n", terminal_.Styled(Style::kYellow, "warning:"), text));
    } else if (!quiet_) {
      Write(fmt::format("{} {}\n", terminal_.Styled(Style::kBold, "note:"), text));
    }
  };
  return {.on_message = on_message, .cancelled = &Interrupted(), .progress = &progress_};
}

void Console::ShowProgress() {
  if (quiet_ || !terminal_.takes_escapes) return;
  try {
    painter_ = std::jthread([this](const std::stop_token& stop) { DrawProgress(stop); });
  } catch (const std::system_error&) {
    Say("There is no progress bar, because the system refuses to start another thread.");
  }
}

void Console::HideProgress() {
  painter_ = {};
  Write("");
}

void Console::DrawProgress(const std::stop_token& stop) {
  std::condition_variable_any timer;
  std::unique_lock lock(mutex_);
  const auto stopped = [&] { return stop.stop_requested(); };
  for (auto delay = kFirstFrame; !timer.wait_for(lock, stop, delay, stopped); delay = kFrame) {
    // The window may have been resized.
    const size_t width = Terminal::Of(STDERR_FILENO).width.value_or(1);
    WriteToStderr(
        fmt::format("\r{}\x1b[K", ProgressBar(progress_, NowInSeconds() - start_seconds_, width)));
    bar_is_drawn_ = true;
  }
}

void Console::Write(const std::string& text) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(bar_is_drawn_, false)) WriteToStderr(kEraseLine);
  WriteToStderr(text);
}

void Console::Say(std::string_view line) { Write(Printable(line) + '\n'); }

void Console::SayLabelled(Style style, std::string_view label, std::string_view text) {
  if (text.empty()) return;
  Write(fmt::format("{} {}\n", terminal_.Styled(style, label), Printable(text)));
}

std::string Console::Elapsed() const { return DurationText(NowInSeconds() - start_seconds_); }

int Console::Report(const Status& status) {
  if (status.ok()) return success_status_;
  Error error = Error::From(status);
  if (Interrupted()) {
    // Any other failure, such as a read that the signal cut short, is only a consequence of the
    // signal.
    error = {.kind = ErrorKind::kCancelled, .cause = "interrupted"};
  } else if (error.kind == ErrorKind::kCancelled) {
    // The reader of our output has seen enough, as in `rowferry ... | head`.
    return success_status_;
  }
  const std::string place = error.place.ToString();
  SayLabelled(Style::kRed, "error:", place.empty() ? error.cause : place + ": " + error.cause);
  SayLabelled(Style::kBold, "  remedy:", error.remedy);
  SayLabelled(Style::kBold, "  output:", destination_state_);
  return error.kind == ErrorKind::kUsage ? kWrongCall : failure_status_;
}

int Console::Finish(const Status& status) {
  HideProgress();
  const int exit_status = Report(status);
  (void)std::fflush(stdout);
  DieIfInterrupted();
#ifdef __SANITIZE_ADDRESS__
  return exit_status;
#else
  // The destructors of a hundred shared libraries would only delay the caller.
  _exit(exit_status);
#endif
}

}  // namespace rowferry
