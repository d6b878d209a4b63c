#pragma once

#include "workbook/formula/function.h"

namespace rowferry::formula {

FunctionGroup ArrayFunctions();
FunctionGroup CriteriaFunctions();
FunctionGroup DateFunctions();
FunctionGroup DistributionFunctions();
FunctionGroup EngineeringFunctions();
FunctionGroup FinancialFunctions();
FunctionGroup InformationFunctions();
FunctionGroup LogicalFunctions();
FunctionGroup LookupFunctions();
FunctionGroup MathFunctions();
FunctionGroup ReferenceFunctions();
FunctionGroup RegressionFunctions();
FunctionGroup StatisticalFunctions();
FunctionGroup TextFunctions();

}  // namespace rowferry::formula
