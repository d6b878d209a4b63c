#include <arrow/compute/api_scalar.h>
#include <arrow/compute/exec.h>
#include <arrow/scalar.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "core/text.h"
#include "expressions/call.h"
#include "types/types.h"

namespace rowferry::where {
namespace {

using arrow::Datum;
using arrow::Type;
using arrow::compute::CalendarUnit;
using arrow::compute::CallFunction;

Result<std::string> ConstantText(const Call& call, size_t argument) {
  const Expression& typed = call.expression.arguments[argument];
  if (typed.kind == Expression::Kind::kText) return typed.text;
  return call.Misuse(fmt::format("{} must be text in single quotes", Printable(typed.source)));
}

/// Keeps only the first argument, converted to text. Every value has a text form, so a column whose
/// type varies from month to month still fits.
void KeepAsText(Call& call) {
  call.Convert(0, arrow::utf8());
  call.arguments.resize(1);
}

Result<BoundExpression> BindTextKernel(Call call, const char* kernel) {
  KeepAsText(call);
  return std::move(call).ApplyKernel(arrow::utf8(), kernel);
}

Result<BoundExpression> BindJoin(Call call, const char* kernel) {
  call.Convert(0, arrow::utf8());
  call.Convert(1, arrow::utf8());
  ARROW_ASSIGN_OR_RAISE(call.arguments.emplace_back(), BindConstant("", arrow::utf8(), call.scope));
  return std::move(call).ApplyKernel(arrow::utf8(), kernel);
}

Result<BoundExpression> BindReplace(Call call, const char* kernel) {
  ARROW_ASSIGN_OR_RAISE(std::string from, ConstantText(call, 1));
  ARROW_ASSIGN_OR_RAISE(std::string to, ConstantText(call, 2));
  KeepAsText(call);
  if (from.empty()) return std::move(call.arguments.front());
  return std::move(call).ApplyKernel(
      arrow::utf8(), kernel,
      std::make_shared<arrow::compute::ReplaceSubstringOptions>(std::move(from), std::move(to)));
}

/// Returns the length of the escape, character class or character that starts a pattern. A
/// parenthesis inside it opens no group.
size_t LengthOfLiteralPart(std::string_view pattern) {
  if (pattern.starts_with("\\Q")) return std::min(pattern.find("\\E"), pattern.size());
  if (pattern.starts_with('\\')) return 2;
  if (!pattern.starts_with('[')) return 1;
  size_t end = pattern.starts_with("[^") ? 2 : 1;
  for (const size_t first = end; end < pattern.size() && (pattern[end] != ']' || end == first);) {
    const size_t name = pattern.substr(end).starts_with("[:") ? pattern.find(":]", end) : end;
    if (name != end && name != std::string_view::npos) {
      end = name + 2;
    } else {
      end += pattern[end] == '\\' ? 2 : 1;
    }
  }
  return end + 1;
}

/// Arrow takes only groups with names. This names group `wanted`, makes the others capture nothing,
/// and counts them.
std::string WithOneNamedGroup(std::string_view pattern, int wanted, int& groups) {
  std::string rewritten;
  while (!pattern.empty()) {
    const bool is_named =
        pattern.starts_with("(?P<") ||
        (pattern.starts_with("(?<") && pattern.size() > 3 && IsLetter(pattern[3]));
    size_t length = is_named ? std::min(pattern.find('>'), pattern.size() - 1) + 1 : 1;
    if (is_named || (pattern.starts_with('(') && !pattern.starts_with("(?"))) {
      rewritten += ++groups == wanted ? "(?P<x>" : "(?:";
    } else {
      length = std::min(LengthOfLiteralPart(pattern), pattern.size());
      rewritten += pattern.substr(0, length);
    }
    pattern.remove_prefix(length);
  }
  return rewritten;
}

Result<BoundExpression> BindExtract(Call call, const char* kernel) {
  ARROW_ASSIGN_OR_RAISE(const std::string typed, ConstantText(call, 1));
  const bool names_group = call.arguments.size() == 3;
  int group = 1;
  if (names_group) {
    const Expression& number = call.expression.arguments[2];
    const char* end = number.text.data() + number.text.size();
    const auto [stop, error] = std::from_chars(number.text.data(), end, group);
    if (number.kind != Expression::Kind::kNumber || error != std::errc() || stop != end ||
        group < 0) {
      return call.Misuse("the group must be a whole number from 0");
    }
  }
  int groups = 0;
  std::string pattern = WithOneNamedGroup(typed, group, groups);
  if (names_group && group > groups) {
    return call.Misuse(fmt::format("the pattern has {}", Counted(groups, "group")));
  }
  // The pattern is checked alone first, because wrapping it in a group would make a)(b valid.
  const Datum sample(std::string{});
  const arrow::compute::MatchSubstringOptions alone(typed);
  if (const auto tried = CallFunction("match_substring_regex", {sample}, &alone); !tried.ok()) {
    return call.Misuse(Printable(tried.status().message()));
  }
  if (group == 0 || groups == 0) pattern = "(?P<x>" + pattern + ")";
  KeepAsText(call);
  const arrow::compute::ExtractRegexOptions options(std::move(pattern));
  const arrow::compute::StructFieldOptions first(std::vector<int>{0});
  return std::move(call).Apply(
      arrow::utf8(), [=](const std::vector<Datum>& in, Evaluation&) -> Result<Datum> {
        ARROW_ASSIGN_OR_RAISE(const Datum groups_found, CallFunction(kernel, in, &options));
        return CallFunction("struct_field", {groups_found}, &first);
      });
}

/// Makes an argument a date or a wall-clock time. An instant is seen in the zone of --timezone.
Status MakeWallClock(Call& call, size_t argument) {
  const TypePtr type = call.arguments[argument].type;
  if (type->id() == Type::TIMESTAMP) {
    call.Convert(argument,
                 arrow::timestamp(static_cast<const arrow::TimestampType&>(*type).unit()));
  } else if (IsText(type->id())) {
    call.Convert(argument, arrow::timestamp(arrow::TimeUnit::MICRO));
  } else if (arrow::is_date(type->id()) || type->id() == Type::NA) {
    call.Convert(argument, arrow::date32());
  } else {
    return call.Misuse(call.Describe(argument) + ", not a date or a timestamp");
  }
  return Status::OK();
}

Result<BoundExpression> BindDatePart(Call call, const char* kernel) {
  ARROW_RETURN_NOT_OK(MakeWallClock(call, 0));
  return std::move(call).ApplyKernel(arrow::int64(), kernel);
}

Result<BoundExpression> BindTruncation(Call call, const char* kernel) {
  constexpr std::array<std::pair<std::string_view, CalendarUnit>, 8> kUnits{
      {{"year", CalendarUnit::YEAR},
       {"quarter", CalendarUnit::QUARTER},
       {"month", CalendarUnit::MONTH},
       {"week", CalendarUnit::WEEK},
       {"day", CalendarUnit::DAY},
       {"hour", CalendarUnit::HOUR},
       {"minute", CalendarUnit::MINUTE},
       {"second", CalendarUnit::SECOND}}};
  ARROW_ASSIGN_OR_RAISE(const std::string name, ConstantText(call, 0));
  const auto* unit =
      std::ranges::find(kUnits, ToLower(name), [](const auto& one) { return one.first; });
  if (unit == kUnits.end()) {
    return call.Misuse(fmt::format("there is no unit {}", Quoted(name)))
        .Remedy("use year, quarter, month, week, day, hour, minute or second");
  }
  const TypePtr given = call.arguments[1].type;
  ARROW_RETURN_NOT_OK(MakeWallClock(call, 1));
  call.arguments.erase(call.arguments.begin());
  const TypePtr type = call.arguments.front().type;
  Call back{call.expression, call.scope};
  back.arguments.push_back(std::move(call).ApplyKernel(
      type, kernel, std::make_shared<arrow::compute::RoundTemporalOptions>(1, unit->second)));
  if (given->id() == Type::TIMESTAMP) back.Convert(0, given);
  return std::move(back.arguments.front());
}

struct Function {
  std::string_view name;
  size_t min_arguments;
  size_t max_arguments;
  Result<BoundExpression> (*bind)(Call, const char* kernel);
  const char* kernel;
};

constexpr std::array<Function, 10> kFunctions{{
    {"||", 2, 2, BindJoin, "binary_join_element_wise"},
    {"trim", 1, 1, BindTextKernel, "utf8_trim_whitespace"},
    {"lower", 1, 1, BindTextKernel, "utf8_lower"},
    {"upper", 1, 1, BindTextKernel, "utf8_upper"},
    {"replace", 3, 3, BindReplace, "replace_substring"},
    {"regexp_extract", 2, 3, BindExtract, "extract_regex"},
    {"year", 1, 1, BindDatePart, "year"},
    {"month", 1, 1, BindDatePart, "month"},
    {"day", 1, 1, BindDatePart, "day"},
    {"date_trunc", 2, 2, BindTruncation, "floor_temporal"},
}};

}  // namespace

Result<BoundExpression> BindFunction(Call call) {
  const std::string& name = call.expression.text;
  const auto* function = std::ranges::find(kFunctions, name, &Function::name);
  if (function == kFunctions.end()) {
    if (std::ranges::contains(SplitText("sum avg average count", ' '), ToLower(name))) {
      return UsageError("--{}: there is no function {}, since an expression sees only one row",
                        call.scope.option, Quoted(name))
          .Remedy("--out-totals adds totals to a workbook, and rowferry profile sums up columns");
    }
    std::vector<std::string> names{"cast", "cell", "coalesce"};
    for (const Function& known : std::span(kFunctions).subspan(1)) names.emplace_back(known.name);
    return UsageError("--{}: there is no function {}", call.scope.option, Quoted(name))
        .Remedy(Suggest(name, names));
  }
  const size_t given = call.arguments.size();
  if (given < function->min_arguments || given > function->max_arguments) {
    const auto most = static_cast<int64_t>(function->max_arguments);
    return call.Misuse(fmt::format(
        "{} takes {}{}", name,
        function->min_arguments < function->max_arguments ? fmt::format("{} or ", most - 1) : "",
        Counted(most, "argument")));
  }
  return function->bind(std::move(call), function->kernel);
}

}  // namespace rowferry::where
