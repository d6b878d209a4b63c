#include <cmath>
#include <numbers>
#include <numeric>

#include "workbook/formula/function.h"
#include "workbook/formula/functions/numbers.h"
#include "workbook/formula/functions/running.h"
#include "workbook/formula/letters.h"

namespace rowferry::formula {
namespace {

using std::numbers::pi;

Value ToMultiple(double number, double step, bool goes_up) {
  if (step == 0) return Number(0);
  const double steps = Snapped(number / step);
  return Number(RoundToShown((goes_up ? std::ceil(steps) : std::floor(steps)) * step));
}

template <bool kUp>
Value OldMultiple(Call& call) {
  if (call.number(0) > 0 && call.number(1) < 0) return kNumberError;
  if (!kUp && call.number(1) == 0 && call.number(0) != 0) return kDivisionError;
  return ToMultiple(call.number(0), call.number(1), kUp);
}

template <bool kUp>
Value NewMultiple(Call& call) {
  const bool is_mirrored = call.number(0) < 0 && call.flag(2);
  return ToMultiple(call.number(0), std::abs(call.number_or(1, 1)), kUp != is_mirrored);
}

Value NearestMultiple(Call& call) {
  const double step = call.number(1);
  if (call.number(0) * step < 0) return kNumberError;
  return Number(step == 0 ? 0 : RoundToShown(std::round(Snapped(call.number(0) / step)) * step));
}

Value ToParity(double number, double parity) {
  const double size = (std::ceil(Snapped((std::abs(number) - parity) / 2)) * 2) + parity;
  return Number(number < 0 ? -size : size);
}

Value Modulo(Call& call) {
  const double divisor = call.number(1);
  if (divisor == 0) return kDivisionError;
  const double rest = std::fmod(call.number(0), divisor);
  return Number(rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest);
}

Value Logarithm(Call& call) {
  const double base = call.number(1, 10);
  if (call.number(0) <= 0 || base <= 0) return kNumberError;
  return base == 10 ? Number(std::log10(call.number(0)))
                    : Quotient(std::log(call.number(0)), std::log(base));
}

/// Returns the product of `count` factors that go down from `top`.
double Falling(double top, double count, double step = 1) {
  double product = 1;
  for (int64_t i = 0; static_cast<double>(i) < count && std::isfinite(product); ++i)
    product *= top - (static_cast<double>(i) * step);
  return product;
}

Value Combinations(double all, double chosen) {
  all = std::trunc(all);
  chosen = std::trunc(chosen);
  if (chosen < 0 || chosen > all) return kNumberError;
  chosen = std::min(chosen, all - chosen);
  double ways = 1;
  for (int i = 1; i <= chosen && std::isfinite(ways); ++i) ways = ways * (all - chosen + i) / i;
  return Number(std::round(ways));
}

template <bool kIsMultiple>
Value CommonFactor(Call& call) {
  const Numbers numbers = Collect(call);
  if (!numbers.ok()) return numbers.error;
  double result = kIsMultiple ? 1 : 0;
  for (const double number : numbers.items) {
    if (number < 0 || number >= 0x1p53 || result >= 0x1p53) return kNumberError;
    const auto divisor =
        static_cast<double>(std::gcd(static_cast<int64_t>(result), static_cast<int64_t>(number)));
    result = !kIsMultiple || divisor == 0 ? divisor : result / divisor * std::trunc(number);
  }
  return Number(result);
}

Value Multinomial(Call& call) {
  const Numbers numbers = Collect(call);
  if (!numbers.ok()) return numbers.error;
  double sum = 0;
  double ways = 1;
  for (const double number : numbers.items) {
    const Value factor = Combinations(sum += std::trunc(number), number);
    if (factor.is_error()) return factor;
    ways *= factor.number;
  }
  return Number(ways);
}

Value SeriesSum(Call& call) {
  const Numbers factors = Collect(call, 3);
  double sum = 0;
  double exponent = call.number(1);
  for (const double factor : factors.items) {
    sum += factor * std::pow(call.number(0), std::exchange(exponent, exponent + call.number(2)));
  }
  return factors.ok() ? Number(sum) : factors.error;
}

Value Product(Call& call) { return RunningProduct(call, Summarised::Of(call)); }

Value SumOfSquares(Call& call) {
  const Numbers numbers = Collect(call);
  if (!numbers.ok()) return numbers.error;
  return Number(
      std::inner_product(numbers.items.begin(), numbers.items.end(), numbers.items.begin(), 0.0));
}

Value SumOfPairs(Call& call, double (*term)(double, double)) {
  const Pairs pairs = CollectPairs(call, 0, 1);
  if (pairs.error.is_error()) return pairs.error;
  if (pairs.first.empty()) return kDivisionError;
  return Number(std::inner_product(pairs.first.begin(), pairs.first.end(), pairs.second.begin(),
                                   0.0, std::plus(), term));
}

Value SumOfProducts(Call& call) {
  std::vector<Grid> grids;
  int32_t rows = 1;
  for (size_t i = 0; i < call.size(); ++i) {
    grids.push_back(call.grid(i));
    rows = std::max(rows, grids.back().distinct_rows());
    if (call[i].is_single() && !call[i].is_number()) return kValueError;
  }
  if (!std::ranges::all_of(grids, [&](const Grid& grid) { return grid.HasShapeOf(grids[0]); }))
    return kValueError;
  double sum = 0;
  for (int32_t row = 0; row < rows; ++row) {
    call.host.Step(grids[0].columns());
    for (int32_t column = 0; column < grids[0].columns(); ++column) {
      double product = row + 1 == rows ? grids[0].rows() - row : 1;
      for (const Grid& grid : grids) {
        const Value factor = grid.at(row, column);
        if (factor.is_error()) return factor;
        product *= factor.is_number() ? factor.number : 0;
      }
      sum += product;
    }
  }
  return Number(sum);
}

Value RandomBetween(Call& call) {
  const double least = std::ceil(call.number(0));
  const double count = std::max(std::floor(call.number(1)) - least + 1, 1.0);
  return NumberIf(call.number(0) <= call.number(1), least + std::floor(call.host.Random() * count));
}

constexpr std::string_view kRomanLetters = "MDCLXVI";
constexpr std::array kRomanValues{1000, 500, 100, 50, 10, 5, 1};

/// A higher form lets smaller letters stand before larger ones.
Value Roman(Call& call) {
  int64_t rest = call.integer(0);
  const Value asked = call.host.ToNumber(call[1]);
  const double form = call[1].is_bool() ? 4 * (1 - asked.number) : asked.number;
  if (asked.is_error() || rest < 0 || rest > 3999 || form < 0 || form >= 5) return kValueError;
  std::string text;
  for (size_t i = 0; i < kRomanValues.size(); ++i) {
    for (; rest >= kRomanValues[i]; rest -= kRomanValues[i]) text += kRomanLetters[i];
    const size_t nearest = i + 2 - (i % 2);
    for (size_t j = std::min(nearest + static_cast<size_t>(form), kRomanValues.size() - 1);
         j >= nearest; --j) {
      if (rest < kRomanValues[i] - kRomanValues[j]) continue;
      text += {kRomanLetters[j], kRomanLetters[i]};
      rest -= kRomanValues[i] - kRomanValues[j];
      break;
    }
  }
  return call.host.MakeText(text);
}

Value Arabic(Call& call) {
  std::string text = UpperCase(call.text(0));
  std::erase(text, ' ');
  const bool is_negative = text.starts_with('-');
  double sum = 0;
  int largest = 0;
  for (size_t i = text.size(); i-- > (is_negative ? 1 : 0);) {
    const size_t letter = kRomanLetters.find(text[i]);
    if (letter == std::string_view::npos) return kValueError;
    largest = std::max(largest, kRomanValues[letter]);
    sum += kRomanValues[letter] < largest ? -kRomanValues[letter] : largest;
  }
  return Number(is_negative ? -sum : sum);
}

constexpr int kRemembered = Function::kRemembered;

constexpr Function kMathFunctions[] = {
    {"ABS", "n", [](Call& c) { return Number(std::abs(c.number(0))); }},
    {"ACOS", "n", [](Call& c) { return Number(std::acos(c.number(0))); }},
    {"ACOSH", "n", [](Call& c) { return Number(std::acosh(c.number(0))); }},
    {"ACOT", "n", [](Call& c) { return Number(std::atan2(1, c.number(0))); }, kNewer},
    {"ACOTH", "n", [](Call& c) { return Number(std::atanh(1 / c.number(0))); }, kNewer},
    {"ARABIC", "t", Arabic, kNewer},
    {"ASIN", "n", [](Call& c) { return Number(std::asin(c.number(0))); }},
    {"ASINH", "n", [](Call& c) { return Number(std::asinh(c.number(0))); }},
    {"ATAN", "n", [](Call& c) { return Number(std::atan(c.number(0))); }},
    {"ATAN2", "nn",
     [](Call& c) {
       return c.flag(0) || c.flag(1) ? Number(std::atan2(c.number(1), c.number(0)))
                                     : kDivisionError;
     }},
    {"ATANH", "n", [](Call& c) { return Number(std::atanh(c.number(0))); }},
    {"CEILING", "nn", OldMultiple<true>},
    {"CEILING.MATH", "n|nn", NewMultiple<true>, kNewer},
    {"CEILING.PRECISE", "n|n", NewMultiple<true>, kNewer},
    {"COMBIN", "nn", [](Call& c) { return Combinations(c.number(0), c.number(1)); }},
    {"COMBINA", "nn",
     [](Call& c) {
       return Combinations(std::max(std::trunc(c.number(0)) + c.number(1) - 1, 0.0), c.number(1));
     },
     kNewer},
    {"COS", "n", [](Call& c) { return Number(std::cos(c.number(0))); }},
    {"COSH", "n", [](Call& c) { return Number(std::cosh(c.number(0))); }},
    {"COT", "n", [](Call& c) { return Quotient(1, std::tan(c.number(0))); }, kNewer},
    {"COTH", "n", [](Call& c) { return Quotient(1, std::tanh(c.number(0))); }, kNewer},
    {"CSC", "n", [](Call& c) { return Quotient(1, std::sin(c.number(0))); }, kNewer},
    {"CSCH", "n", [](Call& c) { return Quotient(1, std::sinh(c.number(0))); }, kNewer},
    {"DEGREES", "n", [](Call& c) { return Number(c.number(0) * 180 / pi); }},
    {"EVEN", "n", [](Call& c) { return ToParity(c.number(0), 0); }},
    {"EXP", "n", [](Call& c) { return Number(std::exp(c.number(0))); }},
    {"FACT", "n",
     [](Call& c) {
       return NumberIf(c.number(0) >= 0, Falling(std::trunc(c.number(0)), std::trunc(c.number(0))));
     }},
    {"FACTDOUBLE", "N",
     [](Call& c) {
       return NumberIf(c.number(0) >= -1,
                       Falling(std::trunc(c.number(0)), std::trunc(c.number(0)) / 2, 2));
     }},
    {"FLOOR", "nn", OldMultiple<false>},
    {"FLOOR.MATH", "n|nn", NewMultiple<false>, kNewer},
    {"FLOOR.PRECISE", "n|n", NewMultiple<false>, kNewer},
    {"GCD", "r*", CommonFactor<false>},
    {"INT", "n", [](Call& c) { return Number(std::floor(Snapped(c.number(0)))); }},
    {"ISO.CEILING", "n|n", NewMultiple<true>},
    {"LCM", "r*", CommonFactor<true>},
    {"LN", "n", [](Call& c) { return Number(std::log(c.number(0))); }},
    {"LOG", "n|n", Logarithm},
    {"LOG10", "n", Logarithm},
    {"MOD", "nn", Modulo},
    {"MROUND", "NN", NearestMultiple},
    {"MULTINOMIAL", "r*", Multinomial},
    {"ODD", "n", [](Call& c) { return ToParity(c.number(0), 1); }},
    {"PERMUT", "nn",
     [](Call& c) {
       return NumberIf(c.number(1) >= 0 && c.integer(0) >= c.integer(1),
                       Falling(std::trunc(c.number(0)), std::min(std::trunc(c.number(1)), 200.0)));
     }},
    {"PERMUTATIONA", "nn",
     [](Call& c) {
       return NumberIf(c.number(0) >= 0 && c.number(1) >= 0, std::pow(c.integer(0), c.integer(1)));
     },
     kNewer},
    {"PI", "", [](Call&) { return Number(pi); }},
    {"POWER", "nn", [](Call& c) { return Power(c.number(0), c.number(1)); }},
    {"PRODUCT", "r*", Product, kRemembered},
    {"QUOTIENT", "NN",
     [](Call& c) {
       return c.flag(1) ? Number(std::trunc(c.number(0) / c.number(1))) : kDivisionError;
     }},
    {"RADIANS", "n", [](Call& c) { return Number(c.number(0) * (pi / 180)); }},
    {"RAND", "", [](Call& c) { return Number(c.host.Random()); }, Function::kVolatile},
    {"RANDBETWEEN", "NN", RandomBetween, Function::kVolatile},
    {"ROMAN", "n|v", Roman},
    {"ROUND", "nn", [](Call& c) { return Number(RoundToPlaces(c.number(0), c.integer(1))); }},
    {"ROUNDDOWN", "n|n",
     [](Call& c) {
       return Number(RoundToPlaces(c.number(0), c.integer(1), Rounding::kTowardZero));
     }},
    {"ROUNDUP", "n|n",
     [](Call& c) { return Number(RoundToPlaces(c.number(0), c.integer(1), Rounding::kFromZero)); }},
    {"SEC", "n", [](Call& c) { return Quotient(1, std::cos(c.number(0))); }, kNewer},
    {"SECH", "n", [](Call& c) { return Quotient(1, std::cosh(c.number(0))); }, kNewer},
    {"SERIESSUM", "NNNa", SeriesSum},
    {"SIGN", "n", [](Call& c) { return Number(c.flag(0) ? std::copysign(1, c.number(0)) : 0); }},
    {"SIN", "n", [](Call& c) { return Number(std::sin(c.number(0))); }},
    {"SINH", "n", [](Call& c) { return Number(std::sinh(c.number(0))); }},
    {"SQRT", "n", [](Call& c) { return Number(std::sqrt(c.number(0))); }},
    {"SQRTPI", "N", [](Call& c) { return Number(std::sqrt(c.number(0) * pi)); }},
    {"SUM", "r*", [](Call& c) { return TotalsOf(c).Sum(); }},
    {"SUMPRODUCT", "a*", SumOfProducts, kRemembered},
    {"SUMSQ", "r*", SumOfSquares, kRemembered},
    {"SUMX2MY2", "aa",
     [](Call& c) { return SumOfPairs(c, [](double x, double y) { return (x * x) - (y * y); }); }},
    {"SUMX2PY2", "aa",
     [](Call& c) { return SumOfPairs(c, [](double x, double y) { return (x * x) + (y * y); }); }},
    {"SUMXMY2", "aa",
     [](Call& c) { return SumOfPairs(c, [](double x, double y) { return (x - y) * (x - y); }); }},
    {"TAN", "n", [](Call& c) { return Number(std::tan(c.number(0))); }},
    {"TANH", "n", [](Call& c) { return Number(std::tanh(c.number(0))); }},
    {"TRUNC", "n|n",
     [](Call& c) {
       return Number(RoundToPlaces(c.number(0), c.integer(1), Rounding::kTowardZero));
     }},
};

}  // namespace

FunctionGroup MathFunctions() { return {"Mathematics", kMathFunctions}; }

}  // namespace rowferry::formula
