#pragma once

#include <string>

#include "workbook/formula_facts.h"

namespace rowferry::writing {

// The part of a link to another workbook, and that part's relationships.
std::string LinkXml(const WorkbookLink& link);
std::string LinkRelationshipsXml(const WorkbookLink& link);

}  // namespace rowferry::writing
