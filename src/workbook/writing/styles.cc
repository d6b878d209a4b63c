#include "workbook/writing/styles.h"

#include <algorithm>
#include <charconv>

#include "core/text.h"
#include "workbook/containers/binary/unicode.h"
#include "workbook/display/format_code.h"

namespace rowferry::writing {
namespace {

// An xls file holds about 4,000 styles.
constexpr size_t kMaxUnsharedStyles = 2000;
constexpr size_t kMaxFormatUnits = 255;
constexpr int kMaxSections = 4;

// Excel shows these formats in the reader's own conventions, and needs no definition of them.
constexpr std::pair<std::string_view, uint16_t> kBuiltInFormats[] = {
    {"", 0},   {"General", 0}, {"0", 1},         {"0.00", 2},       {"#,##0", 3}, {"#,##0.00", 4},
    {"0%", 9}, {"0.00%", 10},  {"0.00E+00", 11}, {"[h]:mm:ss", 46}, {"@", 49}};

bool IsKnownInBrackets(std::string_view content) {
  constexpr std::string_view kColors[] = {"black",   "blue", "cyan",  "green",
                                          "magenta", "red",  "white", "yellow"};
  const std::string word = ToLower(content);
  const auto is_number_after = [&](size_t start, double least, double most) {
    const std::string_view digits =
        Trim(std::string_view(word).substr(std::min(start, word.size())));
    double number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return error == std::errc() && end == digits.end() && number >= least && number <= most;
  };
  if (word.empty()) return false;
  if (word.starts_with("color")) return is_number_after(5, 1, 56);
  if (word.starts_with("dbnum")) return is_number_after(5, 1, 4);
  for (const std::string_view sign : {"<=", ">=", "<>", "<", ">", "="}) {
    if (word.starts_with(sign)) return is_number_after(sign.size(), -HUGE_VAL, HUGE_VAL);
  }
  const bool is_elapsed = std::string_view("hms").contains(word[0]) &&
                          word.find_first_not_of(word[0]) == std::string::npos;
  return word[0] == '$' || is_elapsed || std::ranges::contains(kColors, word);
}

std::string_view FaultOfSection(const FormatSection& section) {
  using Kind = FormatToken::Kind;
  const bool has_reserved_letter =
      std::ranges::any_of(section.tokens, [](const FormatToken& token) {
        return token.kind == Kind::kLiteral && std::string_view("bdeghmnsy").contains(token.letter);
      });
  const bool shows_value =
      section.Has(Kind::kDigit) || section.Has(Kind::kText) || section.Has(Kind::kGeneral);
  if (has_reserved_letter || (section.shows_date() && shows_value)) {
    return R"(has letters that Excel takes for parts of a date; put a word in quotes, as in 0.00 "EUR")";
  }
  if (section.Has(Kind::kText) && section.Has(Kind::kDigit)) return "has @ beside digits";
  const bool is_too_fine = std::ranges::any_of(section.tokens, [](const FormatToken& token) {
    return token.kind == Kind::kSubsecond && token.count > 3;
  });
  return is_too_fine ? "shows more than three digits of a second" : "";
}

std::string_view FaultOf(std::string_view code) {
  if (code.empty()) return "is empty";
  if (!IsUtf8(code) || std::ranges::any_of(code, [](unsigned char c) { return c < ' '; })) {
    return "holds a character that cannot be shown";
  }
  if (CountUnits(code) > kMaxFormatUnits) return "is longer than 255 characters";
  if ((code.starts_with('%') && code.ends_with('f')) || code.starts_with("{:")) {
    return "is written for Python or C";
  }
  int sections = 1;
  for (size_t i = 0; i < code.size(); ++i) {
    const char c = code[i];
    if (c == '"' || c == '[') {
      const size_t start = i + 1;
      i = code.find(c == '[' ? ']' : '"', start);
      if (i == std::string_view::npos) return "does not close a quote or bracket";
      if (c == '[' && !IsKnownInBrackets(code.substr(start, i - start))) {
        return "has brackets that hold no English colour, condition, currency or elapsed time";
      }
    } else if (c == '\\' || c == '_' || c == '*') {
      if (++i == code.size()) return "lacks the character after its last one";
    } else if (c == ';' && ++sections > kMaxSections) {
      return "has more than four sections";
    }
  }
  for (int conditions = 0; const FormatSection& section : ParseFormatCode(code)) {
    if (section.condition && ++conditions > 2) return "has more than two conditions";
    if (const std::string_view fault = FaultOfSection(section); !fault.empty()) return fault;
  }
  return "";
}

}  // namespace

StyleId Styles::Find(const Style& style) {
  const auto found =
      std::ranges::find_if(shared_, [&](StyleId id) { return styles_[id] == style; });
  if (found != shared_.end()) return *found;
  styles_.push_back(style);
  return shared_.emplace_back(styles_.size() - 1);
}

StyleId Styles::AddClock(const ClockFormat& format) {
  if (styles_.size() >= kMaxUnsharedStyles) {
    return Find({.number_format = std::string(format.milliseconds)});
  }
  styles_.push_back({.number_format = std::string(format.seconds)});
  return static_cast<StyleId>(styles_.size() - 1);
}

void Styles::ShowMilliseconds(StyleId id, const ClockFormat& format) {
  styles_[id].number_format = format.milliseconds;
}

std::optional<uint16_t> BuiltInFormatId(std::string_view code) {
  for (const auto& [built_in, id] : kBuiltInFormats) {
    if (built_in == code) return id;
  }
  return std::nullopt;
}

NumberFormats Styles::NumberTheFormats() const {
  NumberFormats formats;
  for (const Style& style : styles_) {
    const std::string_view code = style.number_format;
    if (const std::optional<uint16_t> id = BuiltInFormatId(code)) {
      formats.id_of_style.push_back(*id);
      continue;
    }
    const auto index = std::ranges::find(formats.custom, code) - formats.custom.begin();
    if (index == std::ssize(formats.custom)) formats.custom.push_back(code);
    formats.id_of_style.push_back(static_cast<uint16_t>(NumberFormats::kFirstCustomId + index));
  }
  return formats;
}

Status CheckNumberFormat(std::string_view code) {
  const std::string_view fault = FaultOf(code);
  if (fault.empty()) return Status::OK();
  return UsageError("the number format {} {}", Quoted(code), fault)
      .Remedy("give a code as in Excel's Format Cells dialog, such as #,##0.00 or dd.mm.yyyy");
}

}  // namespace rowferry::writing
