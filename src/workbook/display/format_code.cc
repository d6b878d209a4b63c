#include "workbook/display/format_code.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "core/text.h"

namespace rowferry {
namespace {

using Kind = FormatToken::Kind;

class CodeParser {
 public:
  explicit CodeParser(std::string_view code) : code_(code), lower_(ToLower(code)) {}

  std::vector<FormatSection> Parse() && {
    while (at_ < code_.size()) Step();
    for (FormatSection& section : sections_) FindMinutes(section.tokens);
    return std::move(sections_);
  }

 private:
  void Step() {
    const char c = lower_[at_];
    if (c == ';') {
      ++at_;
      sections_.emplace_back();
    } else if (c == '"') {
      Add({.text = std::string(TakeUpTo('"'))});
    } else if (c == '[') {
      ReadBracket(TakeUpTo(']'));
    } else if (c == '\\' || c == '_' || c == '*') {
      ++at_;
      const std::string character = TakeCharacter();
      // _ leaves the width of a character, and * fills whatever room there is.
      if (c != '*') Add({.text = c == '_' ? " " : character});
    } else if (!ReadWord() && !ReadDatePart()) {
      static constexpr std::string_view kSigns = "0#?.,%/@";
      static constexpr std::array kKinds{Kind::kDigit, Kind::kDigit,   Kind::kDigit, Kind::kPoint,
                                         Kind::kComma, Kind::kPercent, Kind::kSlash, Kind::kText};
      const size_t sign = kSigns.find(c);
      Add({sign < kKinds.size() ? kKinds[sign] : Kind::kLiteral, c, 1, TakeCharacter()});
    }
  }

  bool ReadWord() {
    const std::string_view rest = std::string_view(lower_).substr(at_);
    for (const std::string_view word : {"general", "g/標準", "standard"}) {
      if (rest.starts_with(word)) return Add({Kind::kGeneral, '\0', 1, Take(word.size())});
    }
    for (const std::string_view word : {"am/pm", "a/p", "上午/下午"}) {
      if (rest.starts_with(word)) return Add({Kind::kHalfDay, '\0', 1, Take(word.size())});
    }
    if (rest.starts_with("e+") || rest.starts_with("e-")) {
      if (!sections_.back().Has(Kind::kDigit)) return false;
      return Add({Kind::kExponent, rest[1], 1, Take(2).substr(0, 1)});
    }
    if (rest.starts_with(".0") && sections_.back().shows_date()) {
      ++at_;
      const int count = RunLength();
      return Add({Kind::kSubsecond, '0', count, Take(count)});
    }
    return false;
  }

  bool ReadDatePart() {
    const char c = lower_[at_];
    const int count = RunLength();
    // Programs write units without quotes, as in `0.00 USD`.
    if (sections_.back().Has(Kind::kDigit) && !lower_.contains("yy")) return false;
    if (!std::string_view("ymdhseg").contains(c) && !(c == 'b' && count >= 2) &&
        !(c == 'a' && count >= 3)) {
      return false;
    }
    return Add({Kind::kDatePart, c, count, Take(count)});
  }

  void ReadBracket(std::string_view inside) {
    const std::string lower = ToLower(inside);
    if (inside.starts_with('$')) {
      const size_t dash = inside.find('-');
      Add({.text = std::string(inside.substr(1, dash - 1))});
      if (dash != std::string_view::npos) sections_.back().locale = lower.substr(dash + 1);
    } else if (const size_t end = inside.find_first_not_of("<>="); end > 0 && end < inside.size()) {
      FormatSection::Condition condition{std::string(inside.substr(0, end))};
      const std::string_view bound = Trim(inside.substr(end));
      std::from_chars(bound.data(), bound.data() + bound.size(), condition.bound);
      sections_.back().condition = std::move(condition);
    } else if (!lower.empty() && std::string_view("hms").contains(lower[0]) &&
               lower.find_first_not_of(lower[0]) == std::string::npos) {
      Add({Kind::kElapsed, lower[0] == 'm' ? 'n' : lower[0], static_cast<int>(lower.size())});
    }
  }

  /// An m or mm means minutes right after hours or right before seconds.
  static void FindMinutes(std::vector<FormatToken>& tokens) {
    FormatToken* previous = nullptr;
    for (FormatToken& token : tokens) {
      if (token.kind != Kind::kDatePart && token.kind != Kind::kElapsed) continue;
      if (previous != nullptr) {
        if (token.letter == 'm' && token.count <= 2 && previous->letter == 'h') token.letter = 'n';
        if (token.letter == 's' && previous->letter == 'm' && previous->count <= 2) {
          previous->letter = 'n';
        }
      }
      previous = &token;
    }
  }

  bool Add(FormatToken token) {
    sections_.back().tokens.push_back(std::move(token));
    return true;
  }

  [[nodiscard]] int RunLength() const {
    return static_cast<int>(std::min(lower_.find_first_not_of(lower_[at_], at_), lower_.size()) -
                            at_);
  }

  std::string Take(size_t length) {
    const std::string_view taken = code_.substr(at_, length);
    at_ += taken.size();
    return std::string(taken);
  }

  std::string TakeCharacter() {
    if (at_ == code_.size()) return "";
    return Take(std::max(std::countl_one(static_cast<unsigned char>(code_[at_])), 1));
  }

  /// Moves past an opening character and the next `close`, and returns what lies between.
  std::string_view TakeUpTo(char close) {
    const size_t start = at_ + 1;
    const size_t end = std::min(code_.find(close, start), code_.size());
    at_ = std::min(end + 1, code_.size());
    return code_.substr(start, end - start);
  }

  std::string_view code_;
  std::string lower_;
  size_t at_ = 0;
  std::vector<FormatSection> sections_{1};
};

}  // namespace

bool FormatSection::Condition::Holds(double value) const {
  if (value == bound) return comparison.contains('=');
  return comparison.contains(value < bound ? '<' : '>');
}

bool FormatSection::Has(FormatToken::Kind kind) const {
  return std::ranges::contains(tokens, kind, &FormatToken::kind);
}

bool FormatSection::shows_date() const {
  return Has(Kind::kDatePart) || Has(Kind::kElapsed) || Has(Kind::kHalfDay);
}

std::vector<FormatSection> ParseFormatCode(std::string_view code) {
  return CodeParser(code).Parse();
}

}  // namespace rowferry
