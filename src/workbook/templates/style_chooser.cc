#include "workbook/templates/style_chooser.h"

#include "core/text.h"
#include "workbook/writing/options.h"

namespace rowferry::writing {

StyleChooser::StyleChooser(Document& document, const std::vector<StyleFormat>& formats,
                           const Styles& styles, const Options& options)
    : document_(document), formats_(formats), styles_(styles) {
  for (const Style& style : styles.all()) own_kinds_.push_back(KindOfFormat(style.number_format));
  for (const std::string& setting : options.List(kOutNumberFormat)) {
    asked_for_.insert(setting.substr(setting.find('=') + 1));
  }
}

bool StyleChooser::NeedsFormat(uint32_t base, StyleId own) const {
  if (asked_for_.contains(styles_.all()[own].number_format)) return true;
  const auto& [id, code] = base < formats_.size() ? formats_[base] : StyleFormat();
  if (own == Styles::kAllDigits) return code.empty() ? id == 0 : ToLower(code) == "general";
  const FormatKind kind = code.empty() ? KindOfBuiltInFormat(id) : KindOfFormat(code);
  return own_kinds_[own] != FormatKind::kNumber && kind == FormatKind::kNumber;
}

Result<uint32_t> StyleChooser::Choose(uint32_t base, StyleId own, bool is_bare) {
  if (own == Styles::kGeneral) return base;
  const auto [entry, is_new] = chosen_.try_emplace({base, own, is_bare}, base);
  if (is_new && (is_bare || NeedsFormat(base, own))) {
    const Style& style = styles_.all()[own];
    ARROW_ASSIGN_OR_RAISE(
        entry->second, document_.DeriveStyle(base, is_bare ? style : Style{style.number_format}));
  }
  return entry->second;
}

}  // namespace rowferry::writing
