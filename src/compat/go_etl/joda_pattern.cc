#include "compat/go_etl/joda_pattern.h"

#include <array>
#include <cstdlib>

#include "core/values/calendar.h"

namespace rowferry::go_etl {
namespace {

constexpr std::array<std::string_view, 12> kMonths{"January",   "February", "March",    "April",
                                                   "May",       "June",     "July",     "August",
                                                   "September", "October",  "November", "December"};
constexpr std::array<std::string_view, 7> kDaysFrom1970{"Thursday", "Friday",  "Saturday", "Sunday",
                                                        "Monday",   "Tuesday", "Wednesday"};

bool IsFraction(const PatternRun& run) { return run.letter == 'S'; }

bool EndsInMark(std::string_view text) { return text.ends_with('.') || text.ends_with(','); }

/// In the letters of --date-format.
std::string Spelled(std::span<const PatternRun> runs) {
  std::string pattern;
  for (const PatternRun& run : runs) {
    if (run.letter != '\0') pattern.append(run.count, run.letter);
    if (run.literal.empty()) continue;
    const bool is_quoted = std::ranges::any_of(run.literal, IsLetter);
    if (is_quoted) pattern += '\'';
    for (const char c : run.literal) pattern.append(c == '\'' ? 2 : 1, c);
    if (is_quoted) pattern += '\'';
  }
  return pattern;
}

std::vector<PatternRun> WithoutFraction(std::vector<PatternRun> runs) {
  const auto fraction = std::ranges::find_if(runs, IsFraction);
  if (fraction == runs.end() || fraction == runs.begin()) return runs;
  if (std::string& before = std::prev(fraction)->literal; EndsInMark(before)) {
    before.pop_back();
    runs.erase(fraction);
  }
  return runs;
}

void AppendFraction(int64_t nanos, size_t digits, std::string& out) {
  std::string fraction = fmt::format("{:09}", nanos).substr(0, digits);
  if (EndsInMark(out)) {
    fraction.erase(fraction.find_last_not_of('0') + 1);
    if (fraction.empty()) out.pop_back();
  }
  out += fraction;
}

void AppendRun(const PatternRun& run, const Moment& moment, std::string& out) {
  const int64_t days = moment.days.value_or(0);
  const CalendarDate date = DateOf(days);
  const auto [seconds, nanos] = DivideDown(moment.nanos.value_or(0), kNanosPerSecond);
  const int64_t hour = seconds / 3600;
  const auto number = [&](int64_t value, size_t width) {
    out += fmt::format("{:0{}}", value, width);
  };
  const auto word = [&](std::string_view name) { out += run.count > 3 ? name : name.substr(0, 3); };
  const size_t width = std::min<size_t>(run.count, 2);
  const int minutes_east = moment.offset.value_or(0) / 60;
  switch (run.letter) {
    case 'y':
      return run.count == 2 ? number(date.year % 100, 2) : number(date.year, 4);
    case 'M':
      return run.count > 2 ? word(kMonths.at(date.month - 1)) : number(date.month, width);
    case 'd':
      return number(date.day, width);
    case 'E':
      return word(kDaysFrom1970.at(DivideDown(days, 7).remainder));
    case 'H':
      return number(hour, 2);
    case 'h':
      return number(((hour + 11) % 12) + 1, width);
    case 'm':
      return number(seconds / 60 % 60, width);
    case 's':
      return number(seconds % 60, width);
    case 'S':
      return AppendFraction(nanos, run.count, out);
    case 'a':
      return word(hour < 12 ? "AM" : "PM");
    case 'Z':
      out +=
          fmt::format("{}{:02}{}{:02}", minutes_east < 0 ? '-' : '+', std::abs(minutes_east) / 60,
                      run.count > 1 ? ":" : "", std::abs(minutes_east) % 60);
      return;
    default:
      out += run.literal;
  }
}

}  // namespace

Result<JodaPattern> JodaPattern::Make(const std::string& pattern, bool for_reading) {
  const std::optional<std::vector<PatternRun>> runs = SplitDatePattern(pattern);
  if (!runs) return UsageError("the format {} has a quote that is never closed", Quoted(pattern));
  JodaPattern made;
  made.text_ = pattern;
  for (PatternRun run : *runs) {
    if (run.letter == 'Y' || run.letter == 'x') run.letter = 'y';
    // Such as the T of ISO 8601, which go-etl takes without quotes.
    if (run.letter != '\0' && !std::string_view("yMdEHhmsSaZ").contains(run.letter)) {
      run = {.literal = std::string(run.count, run.letter)};
    }
    if (run.letter == '\0' && !made.runs_.empty() && made.runs_.back().letter == '\0') {
      made.runs_.back().literal += run.literal;
    } else {
      made.runs_.push_back(std::move(run));
    }
  }
  if (!for_reading) return made;
  // Without AM and PM, Go reads the hours of h as they stand.
  std::vector<PatternRun> reading = made.runs_;
  if (!std::ranges::contains(reading, 'a', &PatternRun::letter)) {
    for (PatternRun& run : reading) run.letter = run.letter == 'h' ? 'H' : run.letter;
  }
  Options options;
  ARROW_RETURN_NOT_OK(options.Set(kDateFormat, Spelled(reading)));
  if (std::ranges::any_of(reading, IsFraction)) {
    ARROW_RETURN_NOT_OK(options.Set(kDateFormat, Spelled(WithoutFraction(reading))));
  }
  ARROW_ASSIGN_OR_RAISE(made.notation_, NotationOf(options, ""));
  return made;
}

bool JodaPattern::Read(std::string_view text, Moment& moment) const {
  return ReadByPattern(text, notation_, moment);
}

std::string JodaPattern::Format(const Moment& moment) const {
  std::string text;
  for (const PatternRun& run : runs_) AppendRun(run, moment, text);
  return text;
}

}  // namespace rowferry::go_etl
