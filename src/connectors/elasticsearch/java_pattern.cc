#include "connectors/elasticsearch/java_pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "core/values/calendar.h"
#include "core/values/date_letters.h"
#include "core/values/scalar_text.h"

namespace rowferry::elasticsearch {
namespace {

using Token = JavaPattern::Token;

constexpr std::string_view kLetters = "yuYMLdDweEHkhKamsSXxZz";
constexpr auto kMonths =
    std::to_array<std::string_view>({"January", "February", "March", "April", "May", "June", "July",
                                     "August", "September", "October", "November", "December"});
constexpr auto kWeekdays = std::to_array<std::string_view>(
    {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"});
constexpr auto kHalves = std::to_array<std::string_view>({"AM", "PM"});

bool IsOneOf(char letter, std::string_view letters) { return letters.contains(letter); }

bool IsNumber(const Token& token) {
  return IsOneOf(token.letter, "yuYdDweHkhKmsS") ||
         (IsOneOf(token.letter, "ML") && token.width < 3);
}

std::span<const std::string_view> NamesOf(const Token& token) {
  if (token.letter == 'a') return kHalves;
  if (token.letter == 'E') return kWeekdays;
  return kMonths;
}

std::string_view Spelling(const Token& token, std::string_view name) {
  return token.width > 3 ? name : name.substr(0, 3);
}

/// Monday is 0.
int64_t Weekday(int64_t days) { return DivideDown(days + 3, 7).remainder; }

int64_t FirstMondayOfWeekYear(int64_t year) {
  const int64_t fourth = DaysSince1970({.year = year, .month = 1, .day = 4});
  return fourth - Weekday(fourth);
}

struct Parts {
  int64_t year = 1970;
  int64_t month = 1;
  int64_t day = 1;
  int64_t day_of_year = 0;
  int64_t week = 0;
  int64_t weekday = 1;
  int64_t hour = 0;
  int64_t half = 0;
  int64_t minute = 0;
  int64_t second = 0;
  int64_t nanos = 0;
  int64_t offset = 0;

  int64_t& Of(char letter) {
    if (IsOneOf(letter, "yuY")) return year;
    if (IsOneOf(letter, "ML")) return month;
    if (IsOneOf(letter, "eE")) return weekday;
    if (IsOneOf(letter, "HkhK")) return hour;
    if (letter == 'd') return day;
    if (letter == 'D') return day_of_year;
    if (letter == 'w') return week;
    if (letter == 'a') return half;
    if (letter == 'm') return minute;
    return letter == 's' ? second : nanos;
  }

  static Parts From(Instant instant) {
    const auto [days, seconds] = DivideDown(instant.seconds, kSecondsPerDay);
    const CalendarDate date = DateOf(days);
    const int64_t week_year = DateOf(days - Weekday(days) + 3).year;
    return {.year = date.year,
            .month = date.month,
            .day = date.day,
            .day_of_year = days - DaysSince1970({.year = date.year, .month = 1, .day = 1}) + 1,
            .week = ((days - FirstMondayOfWeekYear(week_year)) / 7) + 1,
            .weekday = Weekday(days) + 1,
            .hour = seconds / 3600,
            .half = seconds / 43200,
            .minute = seconds / 60 % 60,
            .second = seconds % 60,
            .nanos = instant.nanos};
  }

  [[nodiscard]] int64_t WeekYear() const {
    if (month == 1 && week > 50) return year - 1;
    return month == 12 && week == 1 ? year + 1 : year;
  }

  [[nodiscard]] std::optional<Instant> ToInstant() const {
    if (month < 1 || month > 12 || day < 1 || day > DaysInMonth(year, static_cast<int>(month)) ||
        hour > 23 || minute > 59 || second > 59 || day_of_year > 366 || week > 53) {
      return std::nullopt;
    }
    int64_t days = DaysSince1970({year, static_cast<int>(month), static_cast<int>(day)});
    if (day_of_year > 0) days = DaysSince1970({year, 1, 1}) + day_of_year - 1;
    if (week > 0) days = FirstMondayOfWeekYear(year) + ((week - 1) * 7) + weekday - 1;
    const int64_t hours = hour < 12 ? hour + (12 * half) : hour;
    return Instant{(days * kSecondsPerDay) + (hours * 3600) + (minute * 60) + second - offset,
                   nanos};
  }
};

bool TakeNumber(const Token& token, std::string_view& text, Parts& parts) {
  const auto run = static_cast<int>(std::ranges::find_if_not(text, IsDigit) - text.begin());
  const bool is_year = IsOneOf(token.letter, "yuY");
  int most = token.width == 1 ? 2 : token.width;
  if (token.letter == 'D') most = 3;
  if (is_year && token.width != 2) most = token.width == 1 ? 9 : std::max(4, token.width);
  if (token.letter == 'S' && token.digits_after == 0) most = 9;
  const int digits = std::min(most, token.width == 1 ? run - token.digits_after : run);
  if (digits < (token.letter == 'S' ? 1 : token.width) || digits > 9) return false;
  int64_t value = 0;
  for (const char digit : text.substr(0, digits)) value = (value * 10) + (digit - '0');
  text.remove_prefix(digits);
  if (is_year && token.width == 2) value += 2000;
  if (token.letter == 'h') value %= 12;
  if (token.letter == 'k') value %= 24;
  for (int i = digits; token.letter == 'S' && i < 9; ++i) value *= 10;
  parts.Of(token.letter) = value;
  return true;
}

bool Take(const Token& token, std::string_view& text, Parts& parts) {
  if (token.letter == 0) {
    if (!text.starts_with(token.literal)) return false;
    text.remove_prefix(token.literal.size());
    return true;
  }
  if (IsNumber(token)) return TakeNumber(token, text, parts);
  if (IsOneOf(token.letter, "XxZz")) {
    const bool named = text.starts_with("GMT") || text.starts_with("UTC");
    if (named) text.remove_prefix(3);
    const std::optional<int32_t> offset = TakeUtcOffset(text);
    parts.offset = offset.value_or(0);
    return offset || named;
  }
  const auto names = NamesOf(token);
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string_view name = Spelling(token, names[i]);
    if (!text.starts_with(name)) continue;
    text.remove_prefix(name.size());
    parts.Of(token.letter) = static_cast<int64_t>(i) + (token.letter == 'a' ? 0 : 1);
    return true;
  }
  return false;
}

size_t EndOfSection(std::span<const Token> tokens, size_t start) {
  int depth = 0;
  for (size_t i = start; i < tokens.size(); ++i) {
    if (tokens[i].letter == '[') ++depth;
    if (tokens[i].letter == ']' && --depth == 0) return i;
  }
  return tokens.size();
}

bool TakeAll(std::span<const Token> tokens, std::string_view& text, Parts& parts) {
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].letter != '[') {
      if (!Take(tokens[i], text, parts)) return false;
      continue;
    }
    const size_t end = EndOfSection(tokens, i);
    std::string_view rest = text;
    Parts more = parts;
    if (TakeAll(tokens.subspan(i + 1, end - i - 1), rest, more)) {
      text = rest;
      parts = more;
    }
    i = end;
  }
  return true;
}

std::string Spell(const Token& token, Parts parts) {
  if (token.letter == 0) return token.literal;
  if (IsOneOf(token.letter, "[]")) return "";
  if (token.letter == 'X' || (token.letter == 'Z' && token.width == 5)) return "Z";
  if (token.letter == 'z') return "UTC";
  if (token.letter == 'Z') return token.width == 4 ? "GMT" : "+0000";
  if (token.letter == 'x') {
    if (token.width == 1) return "+00";
    return token.width % 2 == 0 ? "+0000" : "+00:00";
  }
  if (token.letter == 'S') return fmt::format("{:09}", parts.nanos).substr(0, token.width);
  int64_t value = token.letter == 'Y' ? parts.WeekYear() : parts.Of(token.letter);
  if (!IsNumber(token)) {
    return std::string(Spelling(token, NamesOf(token)[token.letter == 'a' ? value : value - 1]));
  }
  if (IsOneOf(token.letter, "yuY") && token.width == 2) value %= 100;
  if (token.letter == 'K') value %= 12;
  if (token.letter == 'h') value = ((value + 11) % 12) + 1;
  if (token.letter == 'k' && value == 0) value = 24;
  return fmt::format("{:0{}}", value, token.width);
}

}  // namespace

std::optional<JavaPattern> JavaPattern::Compile(std::string_view pattern) {
  constexpr size_t kLongest = 200;
  if (pattern.empty() || pattern.size() > kLongest) return std::nullopt;
  const std::optional<std::vector<PatternRun>> runs = SplitDatePattern(pattern, "[]");
  if (!runs) return std::nullopt;
  JavaPattern compiled;
  std::vector<Token>& tokens = compiled.tokens_;
  for (const PatternRun& run : *runs) {
    if (IsLetter(run.letter) && !IsOneOf(run.letter, kLetters)) return std::nullopt;
    tokens.push_back(
        {.letter = run.letter, .literal = run.literal, .width = static_cast<int>(run.count)});
  }
  for (size_t i = tokens.size(); i-- > 1;) {
    if (IsNumber(tokens[i])) tokens[i - 1].digits_after = tokens[i].width + tokens[i].digits_after;
  }
  return compiled;
}

std::optional<Instant> JavaPattern::Parse(std::string_view text) const {
  Parts parts;
  if (!TakeAll(tokens_, text, parts) || !text.empty()) return std::nullopt;
  return parts.ToInstant();
}

std::string JavaPattern::Format(Instant instant) const {
  const Parts parts = Parts::From(instant);
  std::string text;
  for (const Token& token : tokens_) text += Spell(token, parts);
  return text;
}

bool JavaPattern::has_time() const {
  return std::ranges::any_of(
      tokens_, [](const Token& token) { return IsOneOf(token.letter, "HkhKamsSXxZz"); });
}

}  // namespace rowferry::elasticsearch
