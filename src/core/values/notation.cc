#include "core/values/notation.h"

#include <unicode/dcfmtsym.h>
#include <unicode/dtfmtsym.h>
#include <unicode/locid.h>
#include <unicode/smpdtfmt.h>

#include <algorithm>

#include "core/columns.h"
#include "core/text.h"
#include "core/values/date_pattern.h"

namespace rowferry {
namespace {

using Symbols = icu::DateFormatSymbols;

std::string Utf8(const icu::UnicodeString& text) {
  std::string utf8;
  return text.toUTF8String(utf8);
}

// ICU would fall back on the system's locale for one that it does not know.
Result<icu::Locale> FindLocale(std::string tag) {
  std::ranges::replace(tag, '_', '-');
  UErrorCode error = U_ZERO_ERROR;
  icu::Locale locale = icu::Locale::forLanguageTag(tag, error);
  const std::string language = locale.getLanguage();
  int32_t count = 0;
  const icu::Locale* first = icu::Locale::getAvailableLocales(count);
  const bool is_known = std::ranges::any_of(std::span(first, count), [&](const icu::Locale& known) {
    return language == known.getLanguage();
  });
  locale.addLikelySubtags(error);
  locale.setKeywordValue("calendar", "gregorian", error);
  locale.setKeywordValue("numbers", "latn", error);
  if (is_known && U_SUCCESS(error) != 0) return locale;
  return UsageError("--locale: {} is not a locale", Quoted(tag))
      .Remedy("give a language and a country, such as de-DE, en-GB or fr-CH");
}

void AddWords(const icu::UnicodeString* names, int32_t count, int first_value,
              std::vector<DateWords::Word>& words) {
  for (int i = 0; i < count; ++i) {
    const std::string word = DatePattern::Fold(Utf8(std::span(names, count)[i]));
    words.push_back({word, first_value + i});
    if (word.ends_with('.')) words.push_back({word.substr(0, word.size() - 1), first_value + i});
  }
}

std::shared_ptr<const DateWords> WordsOf(const icu::Locale& locale) {
  auto words = std::make_shared<DateWords>();
  UErrorCode error = U_ZERO_ERROR;
  const Symbols symbols(locale, error);
  int32_t count = 0;
  for (const auto context : {Symbols::FORMAT, Symbols::STANDALONE}) {
    for (const auto width : {Symbols::WIDE, Symbols::ABBREVIATED}) {
      const icu::UnicodeString* names = symbols.getMonths(count, context, width);
      AddWords(names, count, 1, words->months);
      names = symbols.getWeekdays(count, context, width);
      AddWords(names, count, 0, words->weekdays);
    }
  }
  const icu::UnicodeString* halves = symbols.getAmPmStrings(count);
  AddWords(halves, count, 0, words->day_halves);
  words->day_halves.insert(words->day_halves.end(), {{"am", 0}, {"pm", 1}});
  return words;
}

std::string PatternOf(const icu::Locale& locale, icu::DateFormat::EStyle style) {
  const std::unique_ptr<icu::DateFormat> format(icu::DateFormat::createDateInstance(style, locale));
  icu::UnicodeString pattern;
  if (const auto* simple = dynamic_cast<const icu::SimpleDateFormat*>(format.get())) {
    simple->toPattern(pattern);
  }
  return Utf8(pattern);
}

void ApplyNumbers(const icu::Locale& locale, Notation& notation) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::DecimalFormatSymbols symbols(locale, error);
  using Numbers = icu::DecimalFormatSymbols;
  notation.decimal_mark =
      Utf8(symbols.getSymbol(Numbers::kDecimalSeparatorSymbol)) == "," ? ',' : '.';
  notation.currency_signs = {Utf8(symbols.getSymbol(Numbers::kIntlCurrencySymbol)),
                             Utf8(symbols.getSymbol(Numbers::kCurrencySymbol))};
}

// Dates with the names of months, which the usual spellings know only in English.
void AddNamedDates(const icu::Locale& locale, const std::shared_ptr<const DateWords>& words,
                   Notation& notation) {
  using icu::DateFormat;
  for (const std::string& date : std::vector<std::string>{
           PatternOf(locale, DateFormat::kLong), PatternOf(locale, DateFormat::kMedium),
           PatternOf(locale, DateFormat::kFull), "d MMM y", "d-MMM-y"}) {
    // Those of digits alone are left to the date order, which an option may have changed.
    if (date.contains('/') || (date.contains('.') && !date.contains("MMM"))) continue;
    for (const char* time : {"", " H:mm", " H:mm:ss"}) {
      if (auto pattern = DatePattern::Make(date + time, words); pattern.ok()) {
        notation.date_patterns.push_back(*std::move(pattern));
      }
    }
  }
}

struct DateFormatChoice {
  std::string column;  ///< Empty for all.
  std::string pattern;
};

std::vector<DateFormatChoice> DateFormats(const Options& options) {
  std::vector<DateFormatChoice> choices;
  for (const std::string& text : options.List(kDateFormat)) {
    const size_t equals = text.rfind('=');
    if (equals == std::string::npos) {
      choices.push_back({.pattern = text});
    } else {
      choices.push_back({.column = text.substr(0, equals), .pattern = text.substr(equals + 1)});
    }
  }
  return choices;
}

// A column's own patterns replace those for all.
std::vector<std::string> PatternsFor(const Options& options, std::string_view column) {
  std::vector<std::string> own;
  std::vector<std::string> shared;
  for (const DateFormatChoice& choice : DateFormats(options)) {
    if (choice.column.empty()) {
      shared.push_back(choice.pattern);
    } else if (ToLower(Trim(choice.column)) == ToLower(Trim(column))) {
      own.push_back(choice.pattern);
    }
  }
  return own.empty() ? shared : own;
}

bool TakeAffix(std::string_view affix, std::string_view& text) {
  if (affix.empty() || !(text.starts_with(affix) || text.ends_with(affix))) return false;
  text = Trim(text.starts_with(affix) ? text.substr(affix.size())
                                      : text.substr(0, text.size() - affix.size()));
  return true;
}

bool TakeMinus(std::string_view& text) {
  if (!text.starts_with('(') || !text.ends_with(')')) {
    return TakeAffix("-", text) || TakeAffix("\u2212", text);
  }
  text = Trim(text.substr(1, text.size() - 2));
  return true;
}

}  // namespace

Result<Notation> NotationOf(const Options& options, std::string_view column) {
  Notation notation;
  const std::vector<std::string> patterns = PatternsFor(options, column);
  if (options.Has(kLocale) || !patterns.empty()) {
    ARROW_ASSIGN_OR_RAISE(const icu::Locale locale, FindLocale(options.Text(kLocale)));
    const auto words = WordsOf(locale);
    for (const std::string& pattern : patterns) {
      ARROW_ASSIGN_OR_RAISE(notation.date_patterns.emplace_back(),
                            DatePattern::Make(pattern, words));
    }
    if (options.Has(kLocale)) {
      ApplyNumbers(locale, notation);
      AddNamedDates(locale, words, notation);
      // A place that starts with the year does not say how to read a date that ends with it.
      const std::string digits = PatternOf(locale, icu::DateFormat::kShort);
      if (digits.find('y') > digits.find('d')) {
        notation.date_order =
            digits.find('d') < digits.find('M') ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
      }
    }
  }
  if (options.Has(kDecimalMark)) {
    notation.decimal_mark = ToLower(options.Text(kDecimalMark)) == "comma" ? ',' : '.';
  }
  if (options.Has(kDateOrder)) {
    notation.date_order =
        ToLower(options.Text(kDateOrder)) == "dmy" ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  }
  return notation;
}

Status CheckDateFormatNames(const Options& options, std::span<const std::string> columns) {
  for (const DateFormatChoice& choice : DateFormats(options)) {
    if (choice.column.empty()) continue;
    ARROW_RETURN_NOT_OK(FindColumn(columns, choice.column, kDateFormat.name));
  }
  return Status::OK();
}

bool ReadByPattern(std::string_view text, const Notation& notation, Moment& moment) {
  if (notation.date_patterns.empty()) return false;
  const std::string folded = DatePattern::Fold(text);
  return std::ranges::any_of(notation.date_patterns,
                             [&](const auto& pattern) { return pattern->Read(folded, moment); });
}

Problem ReadMoment(std::string_view text, const Notation& notation, Moment& moment) {
  if (ReadByPattern(text, notation, moment)) return nullptr;
  return ReadMoment(text, notation.date_order, moment);
}

bool ToPlainNumber(std::string_view text, const Notation& notation, std::string& plain) {
  const bool has_locale = !notation.currency_signs.empty();
  bool negative = TakeMinus(text);
  const bool is_percent = has_locale && TakeAffix("%", text);
  if (!is_percent) {
    for (const std::string& sign : notation.currency_signs) {
      if (TakeAffix(sign, text)) break;
    }
  }
  if (!negative) negative = TakeMinus(text);
  if (text.starts_with('-') || (negative && text.starts_with('+'))) return false;
  char mark = notation.decimal_mark;
  if (mark == '\0' && text.contains('.') && text.contains(','))
    mark = text[text.find_last_of(".,")];
  if (mark == '\0' || !ToPlainNumber(text, mark, plain)) {
    if (notation.decimal_mark == ',' && text.contains('.')) return false;
    plain = text;
  }
  if (negative) plain.insert(0, 1, '-');
  if (is_percent) plain += "e-2";
  return true;
}

}  // namespace rowferry
