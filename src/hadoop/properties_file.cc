#include "hadoop/properties_file.h"

#include <simdutf.h>
#include <unicode/unistr.h>

#include <charconv>

#include "core/text.h"

namespace rowferry::hadoop {
namespace {

constexpr std::string_view kBlanks = " \t\f";

std::string_view WithoutIndent(std::string_view line) {
  return line.substr(std::min(line.find_first_not_of(kBlanks), line.size()));
}

std::string AsUtf8Text(std::string_view bytes) {
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  if (simdutf::validate_utf8(bytes.data(), bytes.size())) return std::string(bytes);
  std::string text(2 * bytes.size(), '\0');
  text.resize(simdutf::convert_latin1_to_utf8(bytes.data(), bytes.size(), text.data()));
  return text;
}

std::string Unescaped(std::string_view text) {
  icu::UnicodeString units;
  for (size_t slash = text.find('\\'); slash != std::string_view::npos; slash = text.find('\\')) {
    units += icu::UnicodeString::fromUTF8(text.substr(0, slash));
    text.remove_prefix(slash + 1);
    if (text.empty()) break;
    const std::string_view digits = text.substr(1, 4);
    uint16_t unit = 0;
    const size_t named = std::string_view("tnrf\\").find(text.front());
    if (text.starts_with('u') && digits.size() == 4 &&
        std::from_chars(digits.begin(), digits.end(), unit, 16).ptr == digits.end()) {
      units += char16_t{unit};
      text.remove_prefix(5);
    } else if (named != std::string_view::npos) {
      units += std::u16string_view(u"\t\n\r\f\\")[named];
      text.remove_prefix(1);
    }
  }
  std::string unescaped;
  return (units + icu::UnicodeString::fromUTF8(text)).toUTF8String(unescaped);
}

std::pair<std::string, std::string> ParseEntry(std::string_view line) {
  size_t end = 0;
  while (end < line.size() && !std::string_view("=: \t\f").contains(line[end])) {
    end += line[end] == '\\' ? 2 : 1;
  }
  std::string_view value = WithoutIndent(line.substr(std::min(end, line.size())));
  if (value.starts_with('=') || value.starts_with(':')) value = WithoutIndent(value.substr(1));
  return {Unescaped(line.substr(0, end)), Unescaped(value)};
}

}  // namespace

Settings ParseProperties(std::string_view bytes) {
  Settings entries;
  std::string entry;
  for (const std::string& whole : SplitText(AsUtf8Text(bytes) + '\n', '\n')) {
    std::string_view line = WithoutIndent(whole);
    if (line.ends_with('\r')) line.remove_suffix(1);
    if (entry.empty() && (line.empty() || line.starts_with('#') || line.starts_with('!'))) continue;
    entry += line;
    const size_t backslashes = line.size() - (line.find_last_not_of('\\') + 1);
    if (backslashes % 2 == 1) {
      entry.pop_back();
    } else {
      entries.push_back(ParseEntry(std::exchange(entry, "")));
    }
  }
  return entries;
}

}  // namespace rowferry::hadoop
