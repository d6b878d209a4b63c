#pragma once

#include <optional>
#include <string_view>

#include "workbook/html/tokenizer.h"
#include "workbook/markup/named_styles.h"

namespace rowferry {

/// What a number format says of a cell's type.
struct HtmlFormat {
  static HtmlFormat Of(std::string_view code);

  bool is_text = false;
  FormatKind kind = FormatKind::kNumber;
};

/// The number formats that style sheets give to cells, by Excel's mso-number-format.
class HtmlFormats {
 public:
  void AddStyleSheet(std::string_view css);
  [[nodiscard]] HtmlFormat Of(const HtmlTag& cell) const;

 private:
  TextMap<HtmlFormat> classes_;
  HtmlFormat of_all_cells_;
};

}  // namespace rowferry
