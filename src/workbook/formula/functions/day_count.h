#pragma once

#include "workbook/formula/conventions.h"

namespace rowferry::formula {

/// The days between two serials if every month had 30, as DAYS360 counts them.
int Days360(const Conventions& conventions, double start, double end, bool is_european);
/// `basis` is YEARFRAC's, from 0 to 4.
double YearFraction(const Conventions& conventions, double start, double end, int64_t basis);
/// The same day so many months later, or the last of that month if it is shorter.
double AddMonths(const Conventions& conventions, double serial, int64_t months,
                 bool to_month_end = false);

}  // namespace rowferry::formula
