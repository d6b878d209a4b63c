#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "workbook/templates/document.h"

namespace rowferry::writing {

/// Settles between the style of a template's cell and the one that a value comes with.
class StyleChooser {
 public:
  /// `formats` are those of the document's styles.
  StyleChooser(Document& document, const std::vector<StyleFormat>& formats, const Styles& styles,
               const Options& options);

  /// The template's, but with the value's number format if that was asked for, or if a date would
  /// otherwise be a mere number. A `bare` cell takes the value's whole style.
  Result<uint32_t> Choose(uint32_t base, StyleId own, bool is_bare);
  [[nodiscard]] bool IsDate(StyleId own) const {
    return own_kinds_[own] == FormatKind::kDate || own_kinds_[own] == FormatKind::kDateTime;
  }

 private:
  [[nodiscard]] bool NeedsFormat(uint32_t base, StyleId own) const;

  Document& document_;
  const std::vector<StyleFormat>& formats_;
  const Styles& styles_;
  std::vector<FormatKind> own_kinds_;
  std::set<std::string> asked_for_;
  std::map<std::tuple<uint32_t, StyleId, bool>, uint32_t> chosen_;
};

}  // namespace rowferry::writing
