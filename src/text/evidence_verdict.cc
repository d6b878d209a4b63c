#include <arrow/type.h>

#include <algorithm>
#include <numeric>

#include "core/text.h"
#include "text/evidence.h"

namespace rowferry {
namespace {

using TypePtr = std::shared_ptr<arrow::DataType>;

// Looks that one type can hold together.
struct Family {
  std::vector<Look> looks;
  std::string_view noun;
};

const std::vector<Family>& Families() {
  static const std::vector<Family> families{
      {{Look::kInteger, Look::kReal, Look::kNonFinite, Look::kCode, Look::kAmbiguousNumber},
       "numbers"},
      {{Look::kDate, Look::kTimestamp}, "dates"},
      {{Look::kInstant}, "timestamps with an offset"},
      {{Look::kTime}, "times of day"},
      {{Look::kDuration}, "durations"},
      {{Look::kBool}, "booleans"},
      {{Look::kNested}, "arrays or objects"},
  };
  return families;
}

}  // namespace

int64_t ColumnEvidence::CountOf(std::span<const Look> looks) const {
  int64_t sum = 0;
  for (const Look look : looks) sum += count(look);
  return sum;
}

char ColumnEvidence::DecimalMark() const {
  const bool point = count(Look::kPointReal) > 0;
  if (point == (count(Look::kCommaReal) > 0)) return '\0';
  return point ? '.' : ',';
}

DateOrder ColumnEvidence::OrderOfDates() const {
  if (has(kDayFirst) == has(kMonthFirst)) return DateOrder::kUnknown;
  return has(kDayFirst) ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

void ColumnEvidence::SettleDates(DateOrder order) {
  if (order == DateOrder::kUnknown ||
      has(order == DateOrder::kDayFirst ? kMonthFirst : kDayFirst)) {
    return;
  }
  traits_ &= ~(kDayFirst | kMonthFirst | kEitherOrder);
}

void ColumnEvidence::Rename(Look from, Look to) {
  counts_[static_cast<size_t>(to)] += std::exchange(counts_[static_cast<size_t>(from)], 0);
  for (Example& example : examples_) {
    if (example.look == from) example.look = to;
  }
}

char ColumnEvidence::SettleNumbers(char mark) {
  const bool comma = mark == ',';
  const bool known = mark != '\0';
  const bool is_plain = !comma && (!has(kGrouped) || (!known && count(Look::kPointReal) == 0));
  Rename(Look::kPointReal, comma ? Look::kText : Look::kReal);
  Rename(Look::kCommaReal, comma ? Look::kReal : Look::kText);
  Rename(Look::kOnePoint, comma ? Look::kInteger : Look::kReal);
  const Look one_comma = comma ? Look::kReal : Look::kInteger;
  Rename(Look::kOneComma, known ? one_comma : Look::kAmbiguousNumber);
  Rename(Look::kPointGroups, comma ? Look::kInteger : Look::kText);
  const Look comma_groups = comma ? Look::kText : Look::kInteger;
  Rename(Look::kCommaGroups, known ? comma_groups : Look::kAmbiguousNumber);
  if (is_plain) return '\0';
  return comma ? ',' : '.';
}

Result<TypePtr> ColumnEvidence::TypeOf(Look family, DateOrder order) const {
  const auto example = [this](Look look) {
    const Example& found = *std::ranges::find(examples_, look, &Example::look);
    return fmt::format("{} ({})", found.text, found.place.ToString());
  };
  const auto unit = has(kNanoseconds) ? arrow::TimeUnit::NANO : arrow::TimeUnit::MICRO;
  if (has(kNanoseconds) && has(kBeyondNanoseconds)) {
    return DataError("no type holds both its nanoseconds and its range");
  }
  if (family == Look::kBool) return arrow::boolean();
  if (family == Look::kTime) return arrow::time64(unit);
  if (family == Look::kDuration) return arrow::duration(unit);
  if (family == Look::kNested) return DataError("it mixes arrays and objects");
  if (family == Look::kInteger) {
    if (count(Look::kAmbiguousNumber) > 0) {
      return DataError("{} may have a decimal comma or groups of thousands; pass --decimal-mark",
                       example(Look::kAmbiguousNumber));
    }
    if (count(Look::kCode) > 0) {
      return DataError("{} would lose digits as a number", example(Look::kCode));
    }
    if (count(Look::kReal) + count(Look::kNonFinite) > 0) {
      if (!has(kBeyondDouble)) return arrow::float64();
      return DataError("it has fractions, and whole numbers too long for float64");
    }
    if (!has(kBeyondInt64)) return arrow::int64();
    if (!has(kNegative)) return arrow::uint64();
    return DataError("it has negative numbers, and others too large for int64");
  }
  const Trait other_order = order == DateOrder::kDayFirst ? kMonthFirst : kDayFirst;
  if (order != DateOrder::kUnknown && has(other_order)) {
    return DataError("some of its dates are not in the order of --date-order or --locale");
  }
  if (order == DateOrder::kUnknown && has_both_orders()) {
    return DataError("some of its dates start with the day and some with the month");
  }
  if (order == DateOrder::kUnknown && has(kEitherOrder)) {
    return DataError("dates such as {} may start with the day or the month; pass --date-order",
                     example(examples_.front().look));
  }
  if (family == Look::kInstant) return arrow::timestamp(unit, "UTC");
  return count(Look::kTimestamp) > 0 ? arrow::timestamp(unit) : arrow::date32();
}

ColumnEvidence::Verdict ColumnEvidence::Judge(DateOrder order) const {
  const int64_t total = std::accumulate(counts_.begin(), counts_.end(), int64_t{0});
  const Family& family = *std::ranges::max_element(
      Families(), {}, [this](const Family& candidate) { return CountOf(candidate.looks); });
  const int64_t alike = CountOf(family.looks);
  // A few numbers among names need no word, unless JSON had given them a type of their own.
  const bool loses_types =
      has(kFromJson) &&
      CountOf(std::array{Look::kInteger, Look::kReal, Look::kCode, Look::kBool, Look::kNested}) > 0;
  if (total == 0 || (count(Look::kText) > total - count(Look::kText) && !loses_types)) {
    return {arrow::utf8()};
  }
  std::string reason;
  if (alike == total) {
    const Result<TypePtr> type = TypeOf(family.looks.front(), order);
    if (type.ok()) return {*type};
    reason = Error::From(type.status()).cause;
  } else {
    const Example& odd = *std::ranges::find_if(examples_, [&family](const Example& example) {
      return !std::ranges::contains(family.looks, example.look);
    });
    reason =
        fmt::format("it mixes {} with {} such as {} ({}); {}--type sets another type", family.noun,
                    Counted(total - alike, "other value"), odd.text, odd.place.ToString(),
                    has(kFromJson) ? "" : "--null-value reads a text as null, and ");
  }
  // Text is what people mean by a column of codes.
  const bool is_expected = alike == total && count(Look::kCode) > 0 && !has(kFromJson);
  return {arrow::utf8(), std::move(reason), is_expected ? Severity::kNote : Severity::kWarning};
}

TypePtr ColumnEvidence::Decide(const std::string& column, DateOrder order, Context& context) const {
  const auto [type, why_text, severity] = Judge(order);
  if (!why_text.empty()) {
    context.Say(severity, fmt::format("column {} is read as text: {}", Quoted(column), why_text));
  }
  return type;
}

}  // namespace rowferry
