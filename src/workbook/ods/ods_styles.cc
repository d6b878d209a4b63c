#include "workbook/ods/ods_styles.h"

#include <algorithm>

#include "workbook/markup/xml_outline.h"
#include "workbook/zip/package.h"

namespace rowferry {
namespace {

constexpr int kMostDigits = 30;
constexpr int kLongestAncestry = 32;

std::string_view ValueOf(pugi::xml_node node, std::string_view name) {
  return Attribute(node, name).value();
}

size_t DigitsOf(pugi::xml_node node, std::string_view name, int otherwise = 0) {
  return std::clamp(Attribute(node, name).as_int(otherwise), 0, kMostDigits);
}

std::string NumberCode(pugi::xml_node part) {
  const bool is_grouped = ValueOf(part, "grouping") == "true";
  std::string code(DigitsOf(part, "min-integer-digits"), '0');
  const size_t width = is_grouped ? 4 : 1;
  if (code.size() < width) code.insert(0, width - code.size(), '#');
  if (is_grouped) code.insert(code.size() - 3, ",");
  if (const size_t places = DigitsOf(part, "decimal-places"); places > 0) {
    const size_t zeros = std::min(DigitsOf(part, "min-decimal-places", kMostDigits), places);
    code += '.' + std::string(zeros, '0') + std::string(places - zeros, '#');
  }
  for (int64_t factor = Attribute(part, "display-factor").as_llong(); factor >= 1000;
       factor /= 1000) {
    code += ',';
  }
  return code;
}

std::string FractionCode(pugi::xml_node part) {
  const int fixed = Attribute(part, "denominator-value").as_int();
  const auto places = [part](std::string_view name) {
    return std::string(std::max<size_t>(DigitsOf(part, name), 1), '?');
  };
  return fmt::format("{}{}/{}", Attribute(part, "min-integer-digits").empty() ? "" : "# ",
                     places("min-numerator-digits"),
                     fixed > 0 ? std::to_string(fixed) : places("min-denominator-digits"));
}

std::string LiteralCode(std::string_view text, bool scales_percent) {
  std::string code = "\"";
  for (const char c : text.substr(0, NamedStyles::kLongestFormat)) {
    if (c == '"') {
      code += R"("\"")";
    } else if (c == '%' && scales_percent) {
      code += R"("%")";
    } else {
      code += c;
    }
  }
  return code + '"';
}

/// `is_elapsed` holds for the first unit of a time that does not wrap around.
std::string DatePartCode(pugi::xml_node part, bool& is_elapsed) {
  const std::string_view name = LocalName(part);
  const bool is_long = ValueOf(part, "style") == "long";
  if (name == "year") return is_long ? "yyyy" : "yy";
  if (name == "day") return is_long ? "dd" : "d";
  if (name == "day-of-week") return is_long ? "dddd" : "ddd";
  if (name == "am-pm") return "AM/PM";
  const size_t length = is_long ? 2 : 1;
  if (name == "month")
    return std::string(length + (ValueOf(part, "textual") == "true" ? 2 : 0), 'm');
  if (name != "hours" && name != "minutes" && name != "seconds") return "";
  std::string code(length, name.front());
  if (std::exchange(is_elapsed, false)) code = '[' + code + ']';
  const size_t places = DigitsOf(part, "decimal-places");
  return places > 0 ? code + '.' + std::string(places, '0') : code;
}

std::string SectionCode(pugi::xml_node style) {
  bool is_elapsed = ValueOf(style, "truncate-on-overflow") == "false";
  const bool is_percentage = LocalName(style) == "percentage-style";
  std::string code;
  for (const pugi::xml_node part : style.children()) {
    const std::string_view name = LocalName(part);
    if (name == "number") {
      const bool is_general = Attribute(part, "decimal-places").empty() && !is_percentage &&
                              ValueOf(part, "grouping") != "true";
      code += is_general ? "General" : NumberCode(part);
    } else if (name == "scientific-number") {
      code += NumberCode(part) + "E+" + std::string(DigitsOf(part, "min-exponent-digits", 2), '0');
    } else if (name == "fraction") {
      code += FractionCode(part);
    } else if (name == "text" || name == "currency-symbol") {
      code += LiteralCode(part.text().get(), is_percentage);
    } else if (name == "text-content") {
      code += '@';
    } else {
      code += DatePartCode(part, is_elapsed);
    }
    if (code.size() > NamedStyles::kLongestFormat) break;
  }
  return code;
}

/// A number style names other styles for the values that meet a condition.
std::string FormatCode(pugi::xml_node style, const TextMap<std::string>& sections) {
  constexpr std::string_view kValue = "value()";
  std::string conditions;
  std::string plain;
  std::string explicit_code;
  for (const pugi::xml_node map : style.children()) {
    if (LocalName(map) != "map" || plain.size() > NamedStyles::kLongestFormat) continue;
    const auto section = sections.find(ValueOf(map, "apply-style-name"));
    std::string_view condition = ValueOf(map, "condition");
    if (section == sections.end() || !condition.starts_with(kValue)) continue;
    condition.remove_prefix(kValue.size());
    conditions += condition;
    plain += section->second + ';';
    explicit_code +=
        fmt::format("[{}]{};", condition == "!=0" ? "<>0" : condition, section->second);
  }
  const bool is_usual = conditions == ">=0" || conditions == ">0<0" || conditions == ">0<0=0";
  return ValidText(((is_usual ? plain : explicit_code) + SectionCode(style))
                       .substr(0, NamedStyles::kLongestFormat));
}

}  // namespace

OdsStyles OdsStyles::Of(std::span<const pugi::xml_node> documents) {
  OdsStyles styles;
  TextMap<pugi::xml_node> number_styles;
  TextMap<std::string> sections;
  struct CellStyle {
    std::string_view number_style;
    std::string_view parent;
  };
  TextMap<CellStyle> cell_styles;
  for (const pugi::xml_node document : documents) {
    for (const std::string_view list : {"styles", "automatic-styles"}) {
      for (const pugi::xml_node style : Child(document, list).children()) {
        const std::string name(ValueOf(style, "name"));
        if (LocalName(style).ends_with("-style")) {
          number_styles[name] = style;
          sections[name] = SectionCode(style);
        } else if (ValueOf(style, "family") == "table-cell") {
          cell_styles[name] = {ValueOf(style, "data-style-name"),
                               ValueOf(style, "parent-style-name")};
        } else if (ValueOf(Child(style, "table-properties"), "display") == "false") {
          styles.of_hidden_sheets.insert(name);
        }
      }
    }
  }
  TextMap<uint32_t> numbered;
  for (auto [name, style] : cell_styles) {
    for (int step = 0; step < kLongestAncestry && style.number_style.empty(); ++step) {
      const auto parent = cell_styles.find(style.parent);
      if (parent != cell_styles.end()) style = parent->second;
    }
    const auto number_style = number_styles.find(style.number_style);
    if (style.number_style.empty() || number_style == number_styles.end()) continue;
    uint32_t& number = numbered[number_style->first];
    if (number == 0)
      number = styles.cells.Add({.code = FormatCode(number_style->second, sections)});
    styles.cells.Name(name, number);
  }
  return styles;
}

}  // namespace rowferry
