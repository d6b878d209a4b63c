#pragma once

#include <string>
#include <vector>

#include "core/options.h"
#include "workbook/writing/book_writer.h"

namespace rowferry::writing {

/// How tables are laid out on sheets, checked against what the format holds.
struct TableOptions {
  struct NumberFormat {
    std::string column;
    std::string code;
  };

  struct Formula {
    std::string column;
    std::string text;
  };

  static Result<TableOptions> From(const Options& options, const BookLimits& limits);

  [[nodiscard]] bool table_per_source() const {
    return name_by_source || sheets.size() > 1 || (has_template && tables.size() > 1);
  }

  std::vector<std::string> sheets;
  bool name_by_source = false;
  std::vector<std::string> tables;
  std::vector<NumberFormat> number_formats;
  std::vector<Formula> formulas;
  CellAddress start;
  bool has_template = false;
  bool header = true;
  bool plain = false;
  bool cut_text = false;
};

}  // namespace rowferry::writing
