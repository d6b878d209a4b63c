#pragma once

#include <arrow/type_fwd.h>

#include <array>
#include <bitset>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/wire.h"
#include "runtime/context.h"
#include "types/parse.h"

namespace rowferry {

struct Moment;

/// This is the text for Context::Tally when a date column reads a zero that is shown as a date.
inline constexpr std::string_view kZeroDatesAsNull =
    "zeros in the shape of a date, such as 0000-00-00 or 1900-01-00, read as null";

/// What a value looks like.
enum class TextKind : uint8_t {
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
  kAmount,           ///< $5, 5% or (5), where no locale says how to read it.
  kShortDate,        ///< 28.03.25, where no locale says how to read it.
  kZeroDate,         ///< 0000-00-00, which is null among dates.
  kPowerOfTen,       ///< 1E5, with neither a point nor a sign in its exponent.
  kLikePowerOfTen,   ///< 12E12, which no program prints for a number.
  // Numbers whose meaning depends on the decimal mark, until ColumnEvidence::ResolveNumbers.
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
  /// Adds a field of delimited text, which must not be blank or have outer spaces. Returns its
  /// kind.
  TextKind AddField(std::string_view text, const Notation& notation, int64_t line);
  /// A value that its file declares to be text.
  void AddText(std::string_view text, int64_t line) { Add(TextKind::kText, text, line); }
  /// Strings of JSON are text, unless they are ISO 8601 or a number that JSON lacks.
  void AddJsonString(std::string_view text, int64_t line);
  void AddJsonNumber(std::string_view text, int64_t line);
  void AddJsonOther(TextKind text_kind, std::string_view text, int64_t line) {
    traits_ |= kFromJson;
    Add(text_kind, text, line);
  }

  /// Adds the evidence of later rows.
  void Merge(const ColumnEvidence& later);
  /// Names the file of the values so far, and says whether their positions are lines or rows.
  void SetLocation(const std::string& location, bool in_lines = true);
  /// Works like SetLocation for a column of a sheet. `place` needs no row.
  void SetPlace(const Place& place);
  [[nodiscard]] bool empty() const { return examples_.empty(); }

  void Write(WireWriter& wire) const;
  static ColumnEvidence Read(WireReader& wire);

  /// Returns a point or a comma if some value requires that mark and no value requires the other.
  /// Otherwise it returns '\0'.
  [[nodiscard]] char DecimalMark() const;
  [[nodiscard]] bool has_both_marks() const {
    return count(TextKind::kPointReal) > 0 && count(TextKind::kCommaReal) > 0;
  }
  [[nodiscard]] DateOrder OrderOfDates() const;
  [[nodiscard]] bool has_both_orders() const { return has(kDayFirst) && has(kMonthFirst); }
  /// Reads all numbers with `mark`, which may be '\0'. Returns Notation::decimal_mark.
  char ResolveNumbers(char mark);

  /// See Extremes::long_numbers.
  [[nodiscard]] bool has_long_numbers() const { return has(kBeyondDouble); }
  /// Returns whether the column has a value such as 1.234, whose point may group thousands.
  [[nodiscard]] bool has_one_point() const { return count(TextKind::kOnePoint) > 0; }
  /// Reads the column's dates in `order`, if that is known and the dates allow it.
  void ResolveDates(DateOrder order);
  /// Lets `notation` read the column's amounts, if they are all in one currency, and decides the
  /// sign of CR.
  void ResolveAmounts(Notation& notation);

  /// Whether the cells of a sheet can hold the values: none is NaN, an instant, a date before March
  /// 1900 or a time finer than milliseconds.
  [[nodiscard]] bool fits_cells() const {
    return !has(kBeyondCells) && count(TextKind::kNonFinite) + count(TextKind::kInstant) == 0;
  }

  struct Verdict {
    std::shared_ptr<arrow::DataType> type;
    std::string why_text;  ///< Empty unless the user may have expected another type.
    Severity severity = Severity::kWarning;
  };
  [[nodiscard]] Verdict InferType(DateOrder order) const;
  /// Returns the narrowest type that holds every value, with dates in `order`. It adds a message if
  /// a few values force text.
  std::shared_ptr<arrow::DataType> Decide(const std::string& column, DateOrder order,
                                          Context& context) const;
  /// Warns if a column's declared type merges amounts in several currencies.
  void CheckDeclared(const std::string& column, const arrow::DataType& type,
                     Context& context) const;

 private:
  enum Trait : uint32_t {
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
    kCredit = 1 << 11,
    kShortYear = 1 << 12,
    kUnlikeVersion = 1 << 13,  ///< A fraction that is no version number, such as 1.05 or -1.5.
    kDebit = 1 << 14,
    kUnmarkedPositive = 1 << 15,  ///< Under a locale: a number above zero without CR or DR.
    kUnmarkedNegative = 1 << 16,
    kNegativeCredit = 1 << 17,  ///< ResolveAmounts has made credits negative in some file.
    kPositiveCredit = 1 << 18,
    kWithoutUnit = 1 << 19,  ///< Under a locale: a number other than zero with no currency or %.
  };

  /// The version numbers that a float would confuse are 0.1 to 99.3, and 0.10 to 99.30. Beyond
  /// those, one amount written in two ways, such as 2.5 and 2.50, is more likely.
  static constexpr size_t kMajorVersions = 100;
  static constexpr size_t kMinorVersions = 3;
  using Versions = std::bitset<kMajorVersions * kMinorVersions>;

  /// Holds the first value of one TextKind.
  struct Example {
    TextKind text_kind;
    std::string text;
    Place place;
  };

  [[nodiscard]] int64_t count(TextKind text_kind) const {
    return counts_[static_cast<size_t>(text_kind)];
  }
  [[nodiscard]] int64_t CountOf(std::span<const TextKind> text_kinds) const;
  [[nodiscard]] bool has(Trait trait) const { return (traits_ & trait) != 0; }

  void Add(TextKind text_kind, std::string_view text, int64_t line) {
    if (counts_[static_cast<size_t>(text_kind)]++ == 0) AddExample(text_kind, text, line);
  }
  void AddExample(TextKind text_kind, std::string_view text, int64_t line);
  TextKind ClassifyField(std::string_view text);
  TextKind ClassifyAmount(std::string_view text, const Notation& notation);
  TextKind ClassifyInteger(std::string_view text);
  TextKind ClassifyMarkedNumber(std::string_view text);
  TextKind ClassifyMoment(std::string_view text);
  TextKind ClassifyMoment(const Moment& moment);
  TextKind ClassifyDuration(std::string_view text);
  void AddVersion(std::string_view whole, std::string_view fraction);
  void AddUnmarked(std::string_view number, bool negative);
  void AddUnit(std::string_view unit);
  void Rename(TextKind from, TextKind to);

  /// Returns null for a kind that only text can hold.
  [[nodiscard]] std::shared_ptr<arrow::DataType> TypeOf(TextKind text_kind) const;
  [[nodiscard]] std::shared_ptr<arrow::DataType> CommonTypeOfKinds() const;
  [[nodiscard]] std::string ExampleOf(TextKind text_kind) const;
  /// These return why values of one family are not read as their apparent type, or else "".
  [[nodiscard]] std::string WhyCodes() const;
  [[nodiscard]] std::string WhyInDoubt(DateOrder order) const;

  std::array<int64_t, static_cast<size_t>(TextKind::kCount)> counts_{};
  std::vector<Example> examples_;  ///< The examples are in the order of their rows.
  uint32_t traits_ = 0;
  /// Holds the column's first two units, which are currencies or the percent sign.
  std::vector<std::string> units_;
  Versions short_versions_;  ///< Records the versions such as 1.1.
  Versions long_versions_;   ///< Records the versions such as 1.10.
};

}  // namespace rowferry
