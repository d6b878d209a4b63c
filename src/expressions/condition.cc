#include "expressions/condition.h"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

#include "core/text.h"
#include "expressions/expression.h"
#include "expressions/lexer.h"
#include "types/types.h"

namespace rowferry {
namespace {

using where::SourceText;
using where::Token;
using Kind = Condition::Kind;
using Operand = Condition::Operand;
using Form = Expression::Kind;

// The tree is walked by recursion, so both limits protect the stack.
constexpr int kDeepest = 100;
constexpr int kMaxOperators = 500;

struct Comparison {
  std::string_view symbol;
  Kind kind;
  Kind mirrored;
};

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

/// Lists the operators by precedence, lowest first.
constexpr std::array<std::array<std::string_view, 3>, 3> kOperatorLevels{
    {{"||"}, {"+", "-"}, {"*", "/", "%"}}};

Condition Negated(Condition condition, bool negate = true) {
  if (!negate) return condition;
  Condition negated{.kind = Kind::kNot};
  negated.children.push_back(std::move(condition));
  return negated;
}

bool IsOneOf(const Token& token, std::initializer_list<std::string_view> words) {
  const bool bare = token.kind == Token::Kind::kWord || token.kind == Token::Kind::kSymbol;
  return bare && std::ranges::contains(words, ToLower(token.text));
}

class Parser {
 public:
  Parser(const SourceText& source, std::vector<Token> tokens)
      : source_(source), tokens_(std::move(tokens)) {}

  Result<Expression> ReadAll() {
    ARROW_ASSIGN_OR_RAISE(Expression expression, ReadJoined(Kind::kOr, 0));
    if (next().kind == Token::Kind::kEnd) return expression;
    if (next().kind == Token::Kind::kUnknown) return Expected("");
    return Expected("a comparison, an operator, and, or or the end")
        .Remedy("put text in single quotes, and a column's name with spaces in double quotes");
  }

  /// Turns an expression into a condition, by comparing a plain value with true. `position` is
  /// where the expression starts.
  [[nodiscard]] Result<Condition> AsCondition(const Expression& expression, size_t position) const {
    if (expression.kind == Form::kCondition) return *expression.condition;
    ARROW_ASSIGN_OR_RAISE(Operand column, AsColumn(expression, position));
    return Condition{.kind = Kind::kEqual,
                     .operands = {std::move(column), {Operand::Kind::kBool, "true"}}};
  }

 private:
  [[nodiscard]] const Token& next() const { return tokens_[at_]; }

  [[nodiscard]] Error Expected(std::string_view what) const {
    if (next().kind != Token::Kind::kUnknown) {
      return source_.SyntaxError(next().position, fmt::format("expects {}", what));
    }
    return source_.SyntaxError(next().position, "has an unknown sign")
        .Remedy("join comparisons with and, or and not; put a column's name in double quotes");
  }

  /// Takes a keyword or a symbol.
  bool Take(std::string_view text) {
    if (!IsOneOf(next(), {text})) return false;
    ++at_;
    return true;
  }

  Status Require(std::string_view text) {
    return Take(text) ? Status::OK() : Expected(Quoted(text));
  }

  [[nodiscard]] Status CheckDepth(int depth) const {
    if (depth <= kDeepest) return Status::OK();
    return source_.SyntaxError(next().position, fmt::format("nests over {} deep", kDeepest));
  }

  /// Sets the expression's source to the text from `position` to the last token that was taken.
  [[nodiscard]] Expression Since(size_t position, Expression expression) const {
    expression.source = source_.text.substr(position, tokens_[at_ - 1].end - position);
    return expression;
  }

  [[nodiscard]] Result<Operand> AsOperand(const Expression& expression, size_t position) const {
    switch (expression.kind) {
      case Form::kNull:
        return source_.SyntaxError(position, "compares with null, which is never true,")
            .Remedy("write \"is null\" or \"is not null\"");
      case Form::kColumn:
        return Operand{Operand::Kind::kColumn, expression.text};
      case Form::kText:
        return Operand{Operand::Kind::kText, expression.text};
      case Form::kNumber:
        return Operand{Operand::Kind::kNumber, expression.text};
      case Form::kBool:
        return Operand{Operand::Kind::kBool, expression.text};
      default:
        return Operand{Operand::Kind::kColumn, expression.source,
                       std::make_shared<const Expression>(expression)};
    }
  }

  [[nodiscard]] Error ExpectedColumn(size_t position) const {
    return source_.SyntaxError(position, "expects a column")
        .Remedy("put a column's name in double quotes or none; single quotes are for text");
  }

  [[nodiscard]] Result<Operand> AsColumn(const Expression& expression, size_t position) const {
    ARROW_ASSIGN_OR_RAISE(Operand operand, AsOperand(expression, position));
    if (operand.kind != Operand::Kind::kColumn) return ExpectedColumn(position);
    return operand;
  }

  Result<Expression> ReadJoined(Kind kind, int depth) {
    const size_t start = next().position;
    const std::string_view word = kind == Kind::kOr ? "or" : "and";
    Condition joined{.kind = kind};
    while (joined.children.empty() || Take(word)) {
      const size_t position = next().position;
      ARROW_ASSIGN_OR_RAISE(
          Expression part, kind == Kind::kOr ? ReadJoined(Kind::kAnd, depth) : ReadNegation(depth));
      if (joined.children.empty() && !IsOneOf(next(), {word})) return part;
      ARROW_ASSIGN_OR_RAISE(joined.children.emplace_back(), AsCondition(part, position));
    }
    return Since(start, Expression::Of(std::move(joined)));
  }

  Result<Expression> ReadNegation(int depth) {
    ARROW_RETURN_NOT_OK(CheckDepth(depth));
    const size_t start = next().position;
    if (!Take("not")) return ReadTest(depth);
    const size_t position = next().position;
    ARROW_ASSIGN_OR_RAISE(const Expression inner, ReadNegation(depth + 1));
    ARROW_ASSIGN_OR_RAISE(Condition condition, AsCondition(inner, position));
    return Since(start, Expression::Of(Negated(std::move(condition))));
  }

  Result<Operand> ReadOperand(int depth) {
    const size_t position = next().position;
    ARROW_ASSIGN_OR_RAISE(const Expression value, ReadOperation(0, depth));
    return AsOperand(value, position);
  }

  Result<Operand> ReadConstant(int depth) {
    const size_t position = next().position;
    ARROW_ASSIGN_OR_RAISE(Operand operand, ReadOperand(depth));
    if (operand.kind != Operand::Kind::kColumn) return operand;
    return source_.SyntaxError(position, "expects a value").Remedy("put text in single quotes");
  }

  Result<Expression> ReadTest(int depth) {
    const size_t position = next().position;
    ARROW_ASSIGN_OR_RAISE(Expression value, ReadOperation(0, depth));
    for (const Comparison& comparison : kComparisons) {
      if (!Take(comparison.symbol)) continue;
      ARROW_ASSIGN_OR_RAISE(const Operand left, AsOperand(value, position));
      ARROW_ASSIGN_OR_RAISE(const Operand right, ReadOperand(depth));
      Condition test{.kind = comparison.kind, .operands = {left, right}};
      if (left.kind != Operand::Kind::kColumn) {
        if (right.kind != Operand::Kind::kColumn) return ExpectedColumn(position);
        test = {.kind = comparison.mirrored, .operands = {right, left}};
      }
      return Since(position, Expression::Of(std::move(test)));
    }
    if (!IsOneOf(next(), {"is", "not", "in", "like", "between"})) return value;
    ARROW_ASSIGN_OR_RAISE(const Operand column, AsColumn(value, position));
    ARROW_ASSIGN_OR_RAISE(Condition test, ReadKeywordTest(column, depth));
    return Since(position, Expression::Of(std::move(test)));
  }

  Result<Condition> ReadKeywordTest(const Operand& column, int depth) {
    if (Take("is")) {
      const bool negate = Take("not");
      ARROW_RETURN_NOT_OK(Require("null"));
      return Negated({.kind = Kind::kIsNull, .operands = {column}}, negate);
    }
    const bool negate = Take("not");
    Condition test{.operands = {column}};
    if (Take("in")) {
      test.kind = Kind::kIn;
      ARROW_RETURN_NOT_OK(Require("("));
      while (test.operands.size() == 1 || Take(",")) {
        ARROW_ASSIGN_OR_RAISE(test.operands.emplace_back(), ReadConstant(depth));
      }
      ARROW_RETURN_NOT_OK(Require(")"));
    } else if (Take("like")) {
      test.kind = Kind::kLike;
      ARROW_ASSIGN_OR_RAISE(test.operands.emplace_back(), ReadConstant(depth));
    } else if (Take("between")) {
      ARROW_ASSIGN_OR_RAISE(test, ReadRange(column, depth));
    } else {
      return Expected("in, like or between");
    }
    return Negated(std::move(test), negate);
  }

  Result<Condition> ReadRange(const Operand& column, int depth) {
    ARROW_ASSIGN_OR_RAISE(const Operand low, ReadOperand(depth));
    ARROW_RETURN_NOT_OK(Require("and"));
    ARROW_ASSIGN_OR_RAISE(const Operand high, ReadOperand(depth));
    return Condition{.kind = Kind::kAnd,
                     .children = {{.kind = Kind::kGreaterOrEqual, .operands = {column, low}},
                                  {.kind = Kind::kLessOrEqual, .operands = {column, high}}}};
  }

  Result<Expression> ReadOperation(size_t level, int depth) {
    if (level == kOperatorLevels.size()) return ReadSigned(depth);
    const size_t start = next().position;
    ARROW_ASSIGN_OR_RAISE(Expression left, ReadOperation(level + 1, depth));
    while (next().kind == Token::Kind::kSymbol &&
           std::ranges::contains(kOperatorLevels[level], next().text)) {
      if (++operators_ > kMaxOperators) {
        return source_.SyntaxError(next().position,
                                   fmt::format("has over {} operators", kMaxOperators));
      }
      Expression call{.kind = Form::kCall, .text = tokens_[at_++].text};
      call.arguments.push_back(std::move(left));
      ARROW_ASSIGN_OR_RAISE(call.arguments.emplace_back(), ReadOperation(level + 1, depth));
      left = Since(start, std::move(call));
    }
    return left;
  }

  Result<Expression> ReadSigned(int depth) {
    ARROW_RETURN_NOT_OK(CheckDepth(depth));
    const size_t start = next().position;
    if (!IsOneOf(next(), {"-", "+"})) {
      ARROW_ASSIGN_OR_RAISE(Expression value, ReadValue(depth));
      return Since(start, std::move(value));
    }
    const std::string sign = tokens_[at_++].text;
    if (next().kind == Token::Kind::kNumber) {
      Expression number{.kind = Form::kNumber, .text = sign + tokens_[at_++].text};
      return Since(start, std::move(number));
    }
    Expression call{.kind = Form::kCall, .text = sign};
    call.arguments.push_back({.kind = Form::kNumber, .text = "0", .source = "0"});
    ARROW_ASSIGN_OR_RAISE(call.arguments.emplace_back(), ReadSigned(depth + 1));
    return Since(start, std::move(call));
  }

  Result<Expression> ReadValue(int depth) {
    if (Take("(")) {
      ARROW_ASSIGN_OR_RAISE(Expression inner, ReadJoined(Kind::kOr, depth + 1));
      ARROW_RETURN_NOT_OK(Require(")"));
      return inner;
    }
    const Token& token = next();
    if (token.kind == Token::Kind::kEnd || token.kind == Token::Kind::kSymbol ||
        token.kind == Token::Kind::kUnknown || IsOneOf(token, {"and", "or"})) {
      return Expected("a column or a value");
    }
    ++at_;
    if (token.kind == Token::Kind::kText) return Expression{Form::kText, token.text};
    if (token.kind == Token::Kind::kNumber) return Expression{Form::kNumber, token.text};
    const std::string word = token.kind == Token::Kind::kWord ? ToLower(token.text) : "";
    if (word == "null") return Expression();
    if (word == "true" || word == "false") return Expression{Form::kBool, word};
    if (IsOneOf(token, {"date", "time", "timestamp"}) && next().kind == Token::Kind::kText) {
      Expression constant{Form::kText, tokens_[at_++].text};
      ARROW_ASSIGN_OR_RAISE(constant.type, ParseType(word));
      return constant;
    }
    if (word == "case" && StartsCase()) return ReadCase(depth + 1);
    if (word.empty() || !Take("(")) return Expression{Form::kColumn, token.text};
    if (word == "cell") return ReadCell();
    return word == "cast" ? ReadCast(depth + 1) : ReadCall(word, depth + 1);
  }

  /// Tells the keyword case from a column of that name, by the token that follows.
  [[nodiscard]] bool StartsCase() const {
    if (next().kind == Token::Kind::kSymbol) return next().text == "(";
    return next().kind != Token::Kind::kEnd &&
           !IsOneOf(next(), {"is", "not", "in", "like", "between", "and", "or", "as", "then",
                             "else", "end"});
  }

  Result<Expression> ReadCase(int depth) {
    std::vector<Operand> subject;
    if (!IsOneOf(next(), {"when"})) {
      const size_t position = next().position;
      ARROW_ASSIGN_OR_RAISE(const Expression value, ReadOperation(0, depth));
      ARROW_ASSIGN_OR_RAISE(subject.emplace_back(), AsColumn(value, position));
    }
    Expression choice{.kind = Form::kCase};
    ARROW_RETURN_NOT_OK(Require("when"));
    while (choice.arguments.empty() || Take("when")) {
      const size_t position = next().position;
      Condition test{.kind = Kind::kEqual, .operands = subject};
      if (subject.empty()) {
        ARROW_ASSIGN_OR_RAISE(const Expression value, ReadJoined(Kind::kOr, depth));
        ARROW_ASSIGN_OR_RAISE(test, AsCondition(value, position));
      } else {
        ARROW_ASSIGN_OR_RAISE(test.operands.emplace_back(), ReadOperand(depth));
      }
      choice.arguments.push_back(Since(position, Expression::Of(std::move(test))));
      ARROW_RETURN_NOT_OK(Require("then"));
      ARROW_ASSIGN_OR_RAISE(choice.arguments.emplace_back(), ReadJoined(Kind::kOr, depth));
    }
    choice.arguments.emplace_back();
    if (Take("else")) {
      ARROW_ASSIGN_OR_RAISE(choice.arguments.back(), ReadJoined(Kind::kOr, depth));
    }
    ARROW_RETURN_NOT_OK(Require("end"));
    return choice;
  }

  Result<Expression> ReadCell() {
    if (next().kind != Token::Kind::kText) {
      return Expected("an address in single quotes").Remedy("write it like cell('B2')");
    }
    Expression cell{Form::kCell, tokens_[at_++].text};
    ARROW_RETURN_NOT_OK(Require(")"));
    return cell;
  }

  Result<Expression> ReadCast(int depth) {
    Expression cast{.kind = Form::kCast};
    ARROW_ASSIGN_OR_RAISE(cast.arguments.emplace_back(), ReadJoined(Kind::kOr, depth));
    ARROW_RETURN_NOT_OK(Require("as"));
    const size_t start = next().position;
    for (int open = 0; next().kind != Token::Kind::kEnd; ++at_) {
      if (IsOneOf(next(), {"("})) ++open;
      if (IsOneOf(next(), {")"}) && --open < 0) break;
    }
    const std::string_view name = Trim(source_.text.substr(start, next().position - start));
    ARROW_RETURN_NOT_OK(Require(")"));
    ARROW_ASSIGN_OR_RAISE(cast.type, ParseType(name));
    return cast;
  }

  Result<Expression> ReadCall(std::string name, int depth) {
    Expression call{.kind = Form::kCall, .text = std::move(name)};
    if (Take(")")) return call;
    while (call.arguments.empty() || Take(",")) {
      ARROW_ASSIGN_OR_RAISE(call.arguments.emplace_back(), ReadJoined(Kind::kOr, depth));
    }
    ARROW_RETURN_NOT_OK(Require(")"));
    return call;
  }

  const SourceText& source_;
  std::vector<Token> tokens_;
  size_t at_ = 0;
  int operators_ = 0;
};

void VisitInputsOf(const Condition& condition,
                   const std::function<void(Form, const std::string&)>& visit) {
  for (const Condition& child : condition.children) VisitInputsOf(child, visit);
  for (const Operand& operand : condition.operands) {
    if (operand.computed) {
      operand.computed->VisitInputs(visit);
    } else if (operand.kind == Operand::Kind::kColumn) {
      visit(Form::kColumn, operand.text);
    }
  }
}

}  // namespace

Result<Expression> Expression::Parse(std::string_view text, std::string_view option) {
  const SourceText source{text, option};
  ARROW_ASSIGN_OR_RAISE(std::vector<Token> tokens, source.Tokenize());
  return Parser(source, std::move(tokens)).ReadAll();
}

Expression Expression::Of(Condition condition) {
  return {.kind = Kind::kCondition,
          .condition = std::make_shared<const Condition>(std::move(condition))};
}

void Expression::VisitInputs(const std::function<void(Kind, const std::string&)>& visit) const {
  if (kind == Kind::kColumn || kind == Kind::kCell) visit(kind, text);
  for (const Expression& argument : arguments) argument.VisitInputs(visit);
  if (condition) VisitInputsOf(*condition, visit);
}

Result<std::shared_ptr<const Condition>> Condition::Parse(std::string_view text,
                                                          std::string_view option) {
  const SourceText source{text, option};
  ARROW_ASSIGN_OR_RAISE(std::vector<Token> tokens, source.Tokenize());
  Parser parser(source, std::move(tokens));
  ARROW_ASSIGN_OR_RAISE(const Expression expression, parser.ReadAll());
  ARROW_ASSIGN_OR_RAISE(Condition condition, parser.AsCondition(expression, 0));
  return std::make_shared<const Condition>(std::move(condition));
}

std::vector<std::string> Condition::Columns() const {
  std::vector<std::string> names;
  VisitInputsOf(*this, [&names](Form form, const std::string& name) {
    if (form == Form::kColumn && !std::ranges::contains(names, name)) names.push_back(name);
  });
  return names;
}

bool Condition::Computes() const {
  return std::ranges::any_of(children, &Condition::Computes) ||
         std::ranges::any_of(operands, [](const Operand& one) { return one.computed != nullptr; });
}

}  // namespace rowferry
