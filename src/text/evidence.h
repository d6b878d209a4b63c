#pragma once

#include <arrow/type_fwd.h>

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/context.h"
#include "core/values/parse.h"

namespace rowferry {

struct Moment;

/// What a value looks like.
enum class Look : uint8_t {
  kText,
  kBool,
  kInteger,
  kReal,
  kNonFinite,
  kDate,
  kTimestamp,
  kInstant,
  kTime,
  kDuration,
  kCode,             ///< A number that would lose digits: 00123, or one that is too long.
  kAmbiguousNumber,  ///< 1,234 where nothing tells the decimal mark.
  kNested,           ///< An array or object of JSON.
  // Numbers whose meaning depends on the decimal mark, until ColumnEvidence::SettleNumbers.
  kPointReal,    ///< 1.5 or 1,234.5
  kCommaReal,    ///< 1,5 or 1.234,5
  kOnePoint,     ///< 1.234
  kOneComma,     ///< 1,234
  kPointGroups,  ///< 1.234.567
  kCommaGroups,  ///< 1,234,567
  kCount,
};

/// What all the values of a column say of its type.
class ColumnEvidence {
 public:
  /// A field of delimited text, which is neither blank nor has outer spaces.
  void AddField(std::string_view text, const Notation& notation, int64_t line);
  /// Strings of JSON are text, unless they are ISO 8601 or a number that JSON lacks.
  void AddJsonString(std::string_view text, int64_t line);
  void AddJsonNumber(std::string_view text, int64_t line);
  void AddJsonOther(Look look, std::string_view text, int64_t line) {
    traits_ |= kFromJson;
    Add(look, text, line);
  }

  /// Adds the evidence of later rows.
  void Merge(const ColumnEvidence& later);
  /// Names the file of the values so far, and says whether their numbers count lines or rows.
  void SetLocation(const std::string& location, bool in_lines = true);

  /// A point or a comma if some value can only have that one and none the other, or else '\0'.
  [[nodiscard]] char DecimalMark() const;
  [[nodiscard]] DateOrder OrderOfDates() const;
  [[nodiscard]] bool has_both_orders() const { return has(kDayFirst) && has(kMonthFirst); }
  /// Reads all numbers with `mark`, which may be '\0'. Returns Notation::decimal_mark.
  char SettleNumbers(char mark);

  /// Whether it has a value such as 1.234, whose point may group thousands.
  [[nodiscard]] bool has_one_point() const { return count(Look::kOnePoint) > 0; }
  /// Reads its dates in `order`, if that is known and they allow it.
  void SettleDates(DateOrder order);

  /// Whether the cells of a sheet can hold the values: none is NaN, an instant, a date before March
  /// 1900 or a time finer than milliseconds.
  [[nodiscard]] bool fits_cells() const {
    return !has(kBeyondCells) && count(Look::kNonFinite) + count(Look::kInstant) == 0;
  }

  struct Verdict {
    std::shared_ptr<arrow::DataType> type;
    std::string why_text;  ///< Empty unless the user may have expected another type.
    Severity severity = Severity::kWarning;
  };
  [[nodiscard]] Verdict Judge(DateOrder order) const;
  /// The narrowest type that holds every value, with dates in `order`. If that is text only because
  /// of some values, it says so.
  std::shared_ptr<arrow::DataType> Decide(const std::string& column, DateOrder order,
                                          Context& context) const;

 private:
  enum Trait : uint16_t {
    kNegative = 1 << 0,
    kBeyondInt64 = 1 << 1,
    kBeyondDouble = 1 << 2,
    kNanoseconds = 1 << 3,
    kBeyondNanoseconds = 1 << 4,
    kDayFirst = 1 << 5,
    kMonthFirst = 1 << 6,
    kEitherOrder = 1 << 7,
    kGrouped = 1 << 8,
    kFromJson = 1 << 9,
    kBeyondCells = 1 << 10,
  };

  /// The first value of a look.
  struct Example {
    Look look;
    std::string text;
    Place place;
  };

  [[nodiscard]] int64_t count(Look look) const { return counts_[static_cast<size_t>(look)]; }
  [[nodiscard]] int64_t CountOf(std::span<const Look> looks) const;
  [[nodiscard]] bool has(Trait trait) const { return (traits_ & trait) != 0; }

  void Add(Look look, std::string_view text, int64_t line) {
    if (counts_[static_cast<size_t>(look)]++ == 0) AddExample(look, text, line);
  }
  void AddExample(Look look, std::string_view text, int64_t line);
  Look LookOfField(std::string_view text);
  Look LookOfInteger(std::string_view text);
  Look LookOfMarkedNumber(std::string_view text);
  Look LookOfMoment(std::string_view text);
  Look LookOfMoment(const Moment& moment);
  Look LookOfDuration(std::string_view text);
  void Rename(Look from, Look to);
  /// The type for values that are all of one family, or else why there is none.
  [[nodiscard]] Result<std::shared_ptr<arrow::DataType>> TypeOf(Look family, DateOrder order) const;

  std::array<int64_t, static_cast<size_t>(Look::kCount)> counts_{};
  std::vector<Example> examples_;  ///< In the order of their rows.
  uint16_t traits_ = 0;
};

}  // namespace rowferry
