#include "compat/hadoop_office/locales.h"

#include <unicode/dcfmtsym.h>
#include <unicode/smpdtfmt.h>

#include <algorithm>

#include "core/text.h"
#include "core/values/date_letters.h"
#include "hadoop/configuration.h"

namespace rowferry::hadoop_office {
namespace {

icu::Locale IcuLocale(const std::string& tag) {
  UErrorCode ignored = U_ZERO_ERROR;
  return icu::Locale::forLanguageTag(LocaleTag(tag), ignored);
}

std::string LiteralCode(std::string_view text) {
  std::string code;
  for (const char c : text) {
    const bool continues_character = (c & 0xC0) == 0x80;
    if (!continues_character && !std::string_view(" -:").contains(c)) code += '\\';
    code += c;
  }
  return code;
}

}  // namespace

std::string LocaleTag(const std::string& tag) {
  std::string name = tag;
  for (const char* variable : {"LC_ALL", "LC_MESSAGES", "LANG"}) {
    if (name.empty()) name = Environment(variable);
  }
  name.erase(std::min(name.find_first_of(".@"), name.size()));
  std::ranges::replace(name, '_', '-');
  return name.empty() || name == "C" || name == "POSIX" || ToLower(name) == "us" ? "en-US" : name;
}

std::string ShortPattern(const std::string& tag, bool with_time) {
  using icu::DateFormat;
  const std::unique_ptr<DateFormat> format(DateFormat::createDateTimeInstance(
      DateFormat::kShort, with_time ? DateFormat::kShort : DateFormat::kNone, IcuLocale(tag)));
  icu::UnicodeString pattern;
  if (const auto* simple = dynamic_cast<const icu::SimpleDateFormat*>(format.get())) {
    simple->toPattern(pattern);
  }
  std::string text;
  return pattern.findAndReplace(u"\u202F", u" ").toUTF8String(text);
}

bool UsesDecimalComma(const std::string& tag) {
  UErrorCode ignored = U_ZERO_ERROR;
  const icu::DecimalFormatSymbols symbols(IcuLocale(tag), ignored);
  return symbols.getSymbol(icu::DecimalFormatSymbols::kDecimalSeparatorSymbol) == u",";
}

Result<std::string> NumberFormatOf(const std::string& pattern) {
  const auto runs = SplitDatePattern(pattern);
  if (!runs) return UsageError("the pattern {} has a quote that is never closed", Quoted(pattern));
  std::string code;
  for (const auto& [letter, count, literal] : *runs) {
    if (letter == '\0') {
      code += LiteralCode(literal);
    } else if (letter == 'y' || letter == 'Y') {
      code += count == 2 ? "yy" : "yyyy";
    } else if (letter == 'M' || letter == 'L') {
      code.append(std::min<size_t>(count, 4), 'm');
    } else if (std::string_view("dHhms").contains(letter)) {
      code.append(std::min<size_t>(count, 2), letter == 'H' ? 'h' : letter);
    } else if (letter == 'E') {
      code += count > 3 ? "dddd" : "ddd";
    } else if (letter == 'a') {
      code += "AM/PM";
    } else if (letter == 'S' && (code.ends_with("s\\.") || code.ends_with("s\\,"))) {
      code.replace(code.size() - 2, 2, ".").append(std::min<size_t>(count, 3), '0');
    } else {
      return UsageError("a cell cannot show the {} of the pattern {}", letter, Quoted(pattern));
    }
  }
  return code;
}

}  // namespace rowferry::hadoop_office
