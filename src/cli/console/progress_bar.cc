#include "cli/console/progress_bar.h"

#include <algorithm>
#include <cmath>

#include "core/text.h"

namespace rowferry {
namespace {

constexpr size_t kBarWidth = 24;

// Before this, an estimate of the time left is mostly noise.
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

}  // namespace

std::string DurationText(double seconds) {
  if (seconds < 10) return fmt::format("{:.2f} s", seconds);
  if (seconds < 60) return fmt::format("{:.1f} s", seconds);
  const auto whole = static_cast<int64_t>(seconds);
  if (whole < 3600) return fmt::format("{} min {:02} s", whole / 60, whole % 60);
  return fmt::format("{} h {:02} min", whole / 3600, whole / 60 % 60);
}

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

}  // namespace rowferry
