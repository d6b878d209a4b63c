#include "core/where/condition.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/text.h"
#include "core/values/scalar_text.h"

namespace rowferry {
namespace {

using Kind = Condition::Kind;
using Operand = Condition::Operand;

constexpr int kDeepest = 100;

struct Token {
  enum class Kind : uint8_t { kEnd, kWord, kQuotedName, kText, kNumber, kSymbol };
  Kind kind = Kind::kEnd;
  std::string text;
  size_t position = 0;
};

struct Comparison {
  std::string_view symbol;
  Kind kind;
  Kind mirrored;
};

// Longer symbols come first.
constexpr std::array<Comparison, 8> kComparisons{{
    {"==", Kind::kEqual, Kind::kEqual},
    {"!=", Kind::kNotEqual, Kind::kNotEqual},
    {"<>", Kind::kNotEqual, Kind::kNotEqual},
    {"<=", Kind::kLessOrEqual, Kind::kGreaterOrEqual},
    {">=", Kind::kGreaterOrEqual, Kind::kLessOrEqual},
    {"=", Kind::kEqual, Kind::kEqual},
    {"<", Kind::kLess, Kind::kGreater},
    {">", Kind::kGreater, Kind::kLess},
}};

bool IsWordCharacter(char c) {
  return IsLetter(c) || IsDigit(c) || c == '_' || c == '.' || static_cast<signed char>(c) < 0;
}

Error SyntaxError(std::string_view source, size_t position, std::string_view what) {
  if (position >= source.size()) return UsageError("--where {} at its end", what);
  const auto characters =
      std::ranges::count_if(source.substr(0, position), [](char c) { return (c & 0xC0) != 0x80; });
  return UsageError("--where {} at character {}, {}", what, characters + 1,
                    Quoted(source.substr(position)));
}

class Lexer {
 public:
  explicit Lexer(std::string_view source) : source_(source) {}

  Result<std::vector<Token>> ReadAll() {
    std::vector<Token> tokens;
    while ((at_ = source_.find_first_not_of(" \t\r\n", at_)) != std::string_view::npos) {
      ARROW_ASSIGN_OR_RAISE(tokens.emplace_back(), Read());
    }
    tokens.push_back({.position = source_.size()});
    return tokens;
  }

 private:
  Token Take(Token::Kind kind, size_t size) {
    const size_t start = std::exchange(at_, at_ + size);
    return {.kind = kind, .text = std::string(source_.substr(start, size)), .position = start};
  }

  Result<Token> Read() {
    const std::string_view rest = source_.substr(at_);
    const char first = rest.front();
    if (first == '\'' || first == '"' || first == '`') return ReadQuoted(first);
    if (IsDigit(first) || first == '-' || first == '+' || first == '.') return ReadNumber(rest);
    if (IsWordCharacter(first)) {
      return Take(Token::Kind::kWord,
                  std::ranges::find_if_not(rest, IsWordCharacter) - rest.begin());
    }
    if (first == '(' || first == ')' || first == ',') return Take(Token::Kind::kSymbol, 1);
    for (const Comparison& comparison : kComparisons) {
      if (rest.starts_with(comparison.symbol)) {
        return Take(Token::Kind::kSymbol, comparison.symbol.size());
      }
    }
    return SyntaxError(source_, at_, "has an unknown sign")
        .Remedy("join comparisons with and, or and not; put a column's name in double quotes");
  }

  Result<Token> ReadNumber(std::string_view rest) {
    const auto* end = std::ranges::find_if_not(
        rest, [](char c) { return IsWordCharacter(c) || c == '-' || c == '+'; });
    if (!ExactNumber::Read({rest.begin(), end})) {
      return SyntaxError(source_, at_, "expects a number")
          .Remedy("put dates and text in single quotes, and a column's name in double quotes");
    }
    return Take(Token::Kind::kNumber, end - rest.begin());
  }

  Result<Token> ReadQuoted(char quote) {
    Token token{.kind = quote == '\'' ? Token::Kind::kText : Token::Kind::kQuotedName,
                .position = at_};
    for (++at_; at_ < source_.size(); ++at_) {
      if (source_[at_] == quote) {
        ++at_;
        if (!source_.substr(at_).starts_with(quote)) return token;
      }
      token.text += source_[at_];
    }
    return SyntaxError(source_, token.position, "has a quote that is never closed")
        .Remedy("write a quote inside quotes twice, as in 'O''Brien'");
  }

  std::string_view source_;
  size_t at_ = 0;
};

Condition Negated(Condition condition, bool negate = true) {
  if (!negate) return condition;
  Condition negated{.kind = Kind::kNot};
  negated.children.push_back(std::move(condition));
  return negated;
}

class Parser {
 public:
  Parser(std::string_view source, std::vector<Token> tokens)
      : source_(source), tokens_(std::move(tokens)) {}

  Result<Condition> ReadAll() {
    ARROW_ASSIGN_OR_RAISE(Condition condition, ReadJoined(Kind::kOr, 0));
    if (next().kind == Token::Kind::kEnd) return condition;
    return Expected("a comparison, and, or or the end")
        .Remedy("put text in single quotes, and a column's name with spaces in double quotes");
  }

 private:
  [[nodiscard]] const Token& next() const { return tokens_[at_]; }

  [[nodiscard]] Error Expected(std::string_view what) const {
    return SyntaxError(source_, next().position, fmt::format("expects {}", what));
  }

  /// Takes a keyword or a symbol.
  bool Take(std::string_view text) {
    const bool bare = next().kind == Token::Kind::kWord || next().kind == Token::Kind::kSymbol;
    if (!bare || ToLower(next().text) != text) return false;
    ++at_;
    return true;
  }

  Status Require(std::string_view text) {
    return Take(text) ? Status::OK() : Expected(Quoted(text));
  }

  Result<Condition> ReadJoined(Kind kind, int depth) {
    Condition joined{.kind = kind};
    while (joined.children.empty() || Take(kind == Kind::kOr ? "or" : "and")) {
      ARROW_ASSIGN_OR_RAISE(Condition part,
                            kind == Kind::kOr ? ReadJoined(Kind::kAnd, depth) : ReadFactor(depth));
      joined.children.push_back(std::move(part));
    }
    if (joined.children.size() == 1) return std::move(joined.children.front());
    return joined;
  }

  Result<Condition> ReadFactor(int depth) {
    if (depth > kDeepest) {
      return SyntaxError(source_, next().position, fmt::format("nests over {} deep", kDeepest));
    }
    if (Take("not")) {
      ARROW_ASSIGN_OR_RAISE(Condition inner, ReadFactor(depth + 1));
      return Negated(std::move(inner));
    }
    if (!Take("(")) return ReadTest();
    ARROW_ASSIGN_OR_RAISE(Condition inner, ReadJoined(Kind::kOr, depth + 1));
    ARROW_RETURN_NOT_OK(Require(")"));
    return inner;
  }

  Result<Operand> ReadOperand() {
    const Token& token = next();
    const std::string word = token.kind == Token::Kind::kWord ? ToLower(token.text) : "";
    if (word == "null") {
      return SyntaxError(source_, token.position, "compares with null, which is never true,")
          .Remedy("write \"is null\" or \"is not null\"");
    }
    if (token.kind == Token::Kind::kEnd || token.kind == Token::Kind::kSymbol || word == "and" ||
        word == "or") {
      return Expected("a column or a value");
    }
    ++at_;
    if (word == "true" || word == "false") return Operand{Operand::Kind::kBool, word};
    if ((word == "date" || word == "time" || word == "timestamp") &&
        next().kind == Token::Kind::kText) {
      return ReadOperand();
    }
    if (token.kind == Token::Kind::kText) return Operand{Operand::Kind::kText, token.text};
    if (token.kind == Token::Kind::kNumber) return Operand{Operand::Kind::kNumber, token.text};
    return Operand{Operand::Kind::kColumn, token.text};
  }

  Result<Operand> ReadConstant() {
    const size_t position = next().position;
    ARROW_ASSIGN_OR_RAISE(Operand operand, ReadOperand());
    if (operand.kind != Operand::Kind::kColumn) return operand;
    return SyntaxError(source_, position, "expects a value").Remedy("put text in single quotes");
  }

  Result<Condition> ReadTest() {
    const size_t position = next().position;
    ARROW_ASSIGN_OR_RAISE(const Operand left, ReadOperand());
    const bool is_column = left.kind == Operand::Kind::kColumn;
    for (const Comparison& comparison : kComparisons) {
      if (!Take(comparison.symbol)) continue;
      ARROW_ASSIGN_OR_RAISE(const Operand right, ReadOperand());
      if (is_column) return Condition{.kind = comparison.kind, .operands = {left, right}};
      if (right.kind != Operand::Kind::kColumn) break;
      return Condition{.kind = comparison.mirrored, .operands = {right, left}};
    }
    if (!is_column) {
      return SyntaxError(source_, position, "expects a column")
          .Remedy("put a column's name in double quotes or none; single quotes are for text");
    }
    return ReadKeywordTest(left);
  }

  Result<Condition> ReadKeywordTest(const Operand& column) {
    if (Take("is")) {
      const bool negate = Take("not");
      ARROW_RETURN_NOT_OK(Require("null"));
      return Negated({.kind = Kind::kIsNull, .operands = {column}}, negate);
    }
    const bool negate = Take("not");
    Condition test{.kind = Kind::kEqual, .operands = {column}};
    if (Take("in")) {
      test.kind = Kind::kIn;
      ARROW_RETURN_NOT_OK(Require("("));
      while (test.operands.size() == 1 || Take(",")) {
        ARROW_ASSIGN_OR_RAISE(Operand value, ReadConstant());
        test.operands.push_back(std::move(value));
      }
      ARROW_RETURN_NOT_OK(Require(")"));
    } else if (Take("like")) {
      test.kind = Kind::kLike;
      ARROW_ASSIGN_OR_RAISE(Operand pattern, ReadConstant());
      test.operands.push_back(std::move(pattern));
    } else if (Take("between")) {
      ARROW_ASSIGN_OR_RAISE(test, ReadRange(column));
    } else if (negate) {
      return Expected("in, like or between");
    } else {
      test.operands.push_back({Operand::Kind::kBool, "true"});
    }
    return Negated(std::move(test), negate);
  }

  Result<Condition> ReadRange(const Operand& column) {
    ARROW_ASSIGN_OR_RAISE(const Operand low, ReadOperand());
    ARROW_RETURN_NOT_OK(Require("and"));
    ARROW_ASSIGN_OR_RAISE(const Operand high, ReadOperand());
    return Condition{.kind = Kind::kAnd,
                     .children = {{.kind = Kind::kGreaterOrEqual, .operands = {column, low}},
                                  {.kind = Kind::kLessOrEqual, .operands = {column, high}}}};
  }

  std::string_view source_;
  std::vector<Token> tokens_;
  size_t at_ = 0;
};

void CollectColumns(const Condition& condition, std::vector<std::string>& names) {
  for (const Condition& child : condition.children) CollectColumns(child, names);
  for (const Operand& operand : condition.operands) {
    if (operand.kind == Operand::Kind::kColumn && !std::ranges::contains(names, operand.text)) {
      names.push_back(operand.text);
    }
  }
}

}  // namespace

Result<std::shared_ptr<const Condition>> Condition::Parse(std::string_view text) {
  ARROW_ASSIGN_OR_RAISE(std::vector<Token> tokens, Lexer(text).ReadAll());
  ARROW_ASSIGN_OR_RAISE(Condition condition, Parser(text, std::move(tokens)).ReadAll());
  return std::make_shared<const Condition>(std::move(condition));
}

std::vector<std::string> Condition::Columns() const {
  std::vector<std::string> names;
  CollectColumns(*this, names);
  return names;
}

}  // namespace rowferry
