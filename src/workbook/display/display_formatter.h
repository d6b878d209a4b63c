#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "workbook/workbook.h"

namespace rowferry {

/// Shows cells as Excel does under their number formats, in a column that is wide enough. Use it
/// from one thread at a time.
class DisplayFormatter {
 public:
  /// `locale` is a BCP 47 tag.
  static Result<std::unique_ptr<DisplayFormatter>> Make(std::vector<StyleFormat> styles,
                                                        DateSystem date_system,
                                                        std::string_view locale);

  virtual ~DisplayFormatter() = default;

  /// `text` is the value of a cell of text or of an error. An unknown style counts as General.
  virtual void Append(Cell cell, std::string_view text, uint32_t style, std::string& out) = 0;
};

}  // namespace rowferry
