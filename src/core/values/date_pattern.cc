#include "core/values/date_pattern.h"

#include <unicode/unistr.h>

#include <algorithm>

#include "core/values/calendar.h"

namespace rowferry {
namespace {

constexpr std::string_view kLetters = "yMdEHhamsSX";

// Letters that read alike.
char Canonical(char letter) {
  if (letter == 'u' || letter == 'Y') return 'y';
  if (letter == 'L') return 'M';
  return letter == 'x' || letter == 'Z' ? 'X' : letter;
}

// Takes the longest of the words that `text` starts with.
bool TakeWord(std::span<const DateWords::Word> words, std::string_view& text, int& value) {
  size_t longest = 0;
  for (const DateWords::Word& word : words) {
    if (word.text.size() <= longest || !text.starts_with(word.text)) continue;
    longest = word.text.size();
    value = word.value;
  }
  text.remove_prefix(longest);
  return longest > 0;
}

bool TakeLiteral(std::string_view literal, std::string_view& text) {
  for (const char c : literal) {
    if (!text.starts_with(c)) return false;
    text.remove_prefix(c == ' ' ? std::min(text.find_first_not_of(' '), text.size()) : 1);
  }
  return true;
}

}  // namespace

struct DatePattern::Fields {
  CalendarDate date{.year = 0, .month = 1, .day = 1};
  int hour = 0;
  int day_half = 0;
  int64_t within_hour = 0;  ///< In nanoseconds.
  std::optional<int32_t> offset;
};

bool DatePattern::Item::is_numeric() const {
  return letter == 'M' ? count <= 2 : std::string_view("ydHhmsS").contains(letter);
}

std::string DatePattern::Fold(std::string_view text) {
  if (std::ranges::all_of(text, [](char c) { return static_cast<signed char>(c) >= 0; })) {
    return ToLower(text);
  }
  std::string folded;
  icu::UnicodeString::fromUTF8(text)
      .foldCase()
      .findAndReplace(u"\u00A0", u" ")
      .findAndReplace(u"\u202F", u" ")
      .toUTF8String(folded);
  return folded;
}

bool DatePattern::Has(std::string_view letters) const {
  return std::ranges::any_of(items_,
                             [&](const Item& item) { return letters.contains(item.letter); });
}

Result<std::shared_ptr<const DatePattern>> DatePattern::Make(
    std::string_view pattern, std::shared_ptr<const DateWords> words) {
  const auto wrong = [pattern](std::string_view what) {
    return UsageError("the date pattern {} {}", Quoted(pattern), what)
        .Remedy(
            "write it as in \"dd.MM.yyyy HH:mm:ss.SSS\": M is the month, m the minute, and other "
            "letters go in single quotes");
  };
  auto made = std::make_shared<DatePattern>();
  made->words_ = std::move(words);
  const std::optional<std::vector<PatternRun>> runs = SplitDatePattern(pattern);
  if (!runs) return wrong("has a quote that is never closed");
  for (const PatternRun& run : *runs) {
    if (run.letter != '\0' && !kLetters.contains(Canonical(run.letter))) {
      return wrong(fmt::format("has the letter {}, which rowferry does not read", run.letter));
    }
    made->items_.push_back({{Canonical(run.letter), run.count, Fold(run.literal)}});
  }
  if (made->Has("yMd") && !(made->Has("y") && made->Has("M"))) {
    return wrong("lacks the year or the month");
  }
  if (!made->Has("Hh") && (made->Has("msSa") || !made->Has("y"))) return wrong("lacks the hour");
  if (made->Has("h") && !made->Has("a")) return wrong("has h, the hour to 12, without a for AM/PM");
  return made;
}

bool DatePattern::TakeNumber(size_t index, std::string_view& text, Fields& fields) const {
  const Item& item = items_[index];
  const bool is_packed = index + 1 < items_.size() && items_[index + 1].is_numeric();
  size_t most = item.letter == 'S' ? 9 : 2;
  if (item.letter == 'y' && item.count != 2) most = 4;
  if (is_packed) most = std::min(most, item.count);
  size_t digits = 0;
  int value = 0;
  for (; digits < most && digits < text.size() && IsDigit(text[digits]); ++digits) {
    value = (value * 10) + (text[digits] - '0');
  }
  text.remove_prefix(digits);
  const bool follows_number = index > 0 && items_[index - 1].is_numeric();
  if (digits == 0 || ((item.letter == 'y' || is_packed) && digits < most) ||
      (follows_number && digits < item.count)) {
    return false;
  }
  switch (item.letter) {
    case 'y':
      // Two digits stand for 1969 to 2068, as in POSIX.
      if (item.count == 2) value += value < 69 ? 2000 : 1900;
      fields.date.year = value;
      return true;
    case 'M':
      fields.date.month = value;
      return value >= 1 && value <= 12;
    case 'd':
      fields.date.day = value;
      return value >= 1;
    case 'H':
      fields.hour = value;
      return value <= 23;
    case 'h':
      fields.hour = value % 12;
      return value >= 1 && value <= 12;
    case 'S':
      for (; digits < 9; ++digits) value *= 10;
      fields.within_hour += value;
      return true;
    default:
      fields.within_hour += value * kNanosPerSecond * (item.letter == 'm' ? 60 : 1);
      return value <= 59;
  }
}

bool DatePattern::Take(size_t index, std::string_view& text, Fields& fields) const {
  const Item& item = items_[index];
  if (item.is_numeric()) return TakeNumber(index, text, fields);
  int weekday = 0;
  switch (item.letter) {
    case 'M':
      return TakeWord(words_->months, text, fields.date.month);
    case 'E':
      return TakeWord(words_->weekdays, text, weekday);
    case 'a':
      return TakeWord(words_->day_halves, text, fields.day_half);
    case 'X':
      fields.offset = TakeUtcOffset(text);
      return fields.offset.has_value();
    default:
      return TakeLiteral(item.literal, text);
  }
}

bool DatePattern::Read(std::string_view folded, Moment& moment) const {
  Fields fields;
  for (size_t i = 0; i < items_.size(); ++i) {
    if (!Take(i, folded, fields)) return false;
  }
  if (!folded.empty() || fields.date.day > DaysInMonth(fields.date.year, fields.date.month)) {
    return false;
  }
  moment = {.offset = fields.offset};
  if (Has("y")) moment.days = DaysSince1970(fields.date);
  if (Has("Hh")) {
    const int64_t hour = fields.hour + (Has("h") ? 12 * fields.day_half : 0);
    moment.nanos = (hour * 3600 * kNanosPerSecond) + fields.within_hour;
  }
  return true;
}

}  // namespace rowferry
