#include "workbook/formula/functions/day_count.h"

#include <algorithm>

namespace rowferry::formula {
namespace {

bool EndsFebruary(const Date& date) {
  return date.month == 2 && date.day == LengthOfMonth(date.year, 2);
}

int Span360(const Date& from, const Date& to) {
  return ((to.year - from.year) * 360) + ((to.month - from.month) * 30) + to.day - from.day;
}

double ActualYear(const Conventions& conventions, double start, double end) {
  const int first = conventions.DateAt(start).year;
  const int last = conventions.DateAt(end).year;
  if (first == last || end > AddMonths(conventions, start, 12)) {
    return (conventions.Serial(last + 1, 1, 1) - conventions.Serial(first, 1, 1)) /
           (last + 1 - first);
  }
  for (const int year : {first, last}) {
    const double leap_day = conventions.Serial(year, 2, 29);
    if (LengthOfMonth(year, 2) == 29 && start <= leap_day && leap_day <= end) return 366;
  }
  return 365;
}

}  // namespace

int Days360(const Conventions& conventions, double start, double end, bool is_european) {
  Date from = conventions.DateAt(start);
  Date to = conventions.DateAt(end);
  if (from.day == 31 || (!is_european && EndsFebruary(from))) from.day = 30;
  if (to.day == 31 && (is_european || from.day == 30)) to.day = 30;
  return Span360(from, to);
}

double YearFraction(const Conventions& conventions, double start, double end, int64_t basis) {
  if (basis == 1) return (end - start) / ActualYear(conventions, start, end);
  if (basis == 2 || basis == 3) return (end - start) / (basis == 2 ? 360 : 365);
  if (basis == 4) return Days360(conventions, start, end, /*is_european=*/true) / 360.0;
  // This differs from DAYS360 around the end of February.
  Date from = conventions.DateAt(start);
  Date to = conventions.DateAt(end);
  if ((to.day == 31 && from.day >= 30) || (EndsFebruary(from) && EndsFebruary(to))) to.day = 30;
  if (from.day == 31 || EndsFebruary(from)) from.day = 30;
  return Span360(from, to) / 360.0;
}

double AddMonths(const Conventions& conventions, double serial, int64_t months, bool to_month_end) {
  const Date date = conventions.DateAt(serial);
  const double last = conventions.Serial(date.year, date.month + months + 1, 0);
  return to_month_end
             ? last
             : std::min(last, conventions.Serial(date.year, date.month + months, date.day));
}

}  // namespace rowferry::formula
