#include "workbook/formula/value.h"

#include <array>
#include <charconv>
#include <cmath>

#include "workbook/formula/letters.h"

namespace rowferry::formula {
namespace {

constexpr auto kErrorTexts = std::to_array<std::string_view>(
    {"#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A", "#GETTING_DATA", "#SPILL!",
     "#CONNECT!", "#BLOCKED!", "#UNKNOWN!", "#FIELD!", "#CALC!"});

int CompareNumbers(double left, double right) {
  if (left == right) return 0;
  const bool is_near = std::abs(left - right) < std::abs(left) * 1e-14;
  if (is_near && RoundToShown(left) == RoundToShown(right)) return 0;
  return left < right ? -1 : 1;
}

/// An empty cell is 0, "" or FALSE, whichever it is compared with.
Value Filled(const Value& value, const Value& other) {
  if (!value.is_empty()) return value;
  if (other.is_text()) return TextView("");
  return other.is_bool() ? Bool(false) : Number(0);
}

}  // namespace

std::string_view ErrorText(ErrorCode code) { return kErrorTexts[static_cast<size_t>(code) - 1]; }

std::optional<ErrorCode> ErrorAtStart(std::string_view text) {
  for (size_t i = 0; i < kErrorTexts.size(); ++i) {
    if (StartsWithWord(text, kErrorTexts[i])) return static_cast<ErrorCode>(i + 1);
  }
  return {};
}

int Compare(const Value& left, const Value& right) {
  const Value first = Filled(left, right);
  const Value second = Filled(right, left);
  if (first.type != second.type) return first.type < second.type ? -1 : 1;
  if (first.is_text()) return Collate(first.text(), second.text());
  if (first.is_error()) return static_cast<int>(first.error) - static_cast<int>(second.error);
  return CompareNumbers(first.number, second.number);
}

bool AreEqual(const Value& left, const Value& right) {
  if (!left.is_text() && !right.is_text()) return Compare(left, right) == 0;
  return Filled(left, right).type == Filled(right, left).type &&
         SameLetters(left.text(), right.text());
}

double RoundToShown(double number) {
  std::array<char, 32> text{};
  const char* end =
      std::to_chars(text.begin(), text.end(), number, std::chars_format::scientific, 14).ptr;
  std::from_chars(text.data(), end, number);
  return number;
}

double AddAndSnap(double left, double right) {
  const double sum = left + right;
  return std::abs(sum) < std::abs(left) * 0x1p-50 ? 0 : sum;
}

Value Power(double base, double exponent) {
  if (base == 0 && exponent <= 0) return exponent == 0 ? kNumberError : kDivisionError;
  // Excel takes odd roots of negative numbers.
  if (base < 0 && std::abs(exponent) < 1 && std::abs(std::fmod(1 / exponent, 2)) == 1) {
    return Number(-std::pow(-base, exponent));
  }
  return Number(std::pow(base, exponent));
}

}  // namespace rowferry::formula
