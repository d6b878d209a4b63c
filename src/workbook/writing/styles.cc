#include "workbook/writing/styles.h"

#include <algorithm>

#include "core/text.h"
#include "workbook/writing/unicode.h"

namespace rowferry::writing {
namespace {

// An xls file holds about 4,000 styles.
constexpr size_t kMaxUnsharedStyles = 2000;
constexpr size_t kMaxFormatUnits = 255;
constexpr int kMaxSections = 4;

// Excel shows these in the reader's own conventions, and needs no definition of them.
constexpr std::pair<std::string_view, uint16_t> kBuiltInFormats[] = {
    {"", 0},   {"General", 0}, {"0", 1},         {"0.00", 2},       {"#,##0", 3}, {"#,##0.00", 4},
    {"0%", 9}, {"0.00%", 10},  {"0.00E+00", 11}, {"[h]:mm:ss", 46}, {"@", 49}};

std::string_view FaultOf(std::string_view code) {
  if (code.empty()) return "is empty";
  if (!IsUtf8(code) || std::ranges::any_of(code, [](unsigned char c) { return c < ' '; })) {
    return "holds a character that cannot be shown";
  }
  if (CountUnits(code) > kMaxFormatUnits) return "is longer than 255 characters";
  int sections = 1;
  for (size_t i = 0; i < code.size(); ++i) {
    const char c = code[i];
    if (c == '"' || c == '[') {
      i = code.find(c == '[' ? ']' : '"', i + 1);
      if (i == std::string_view::npos) return "does not close a quote or bracket";
    } else if (c == '\\' || c == '_' || c == '*') {
      if (++i == code.size()) return "lacks the character after its last one";
    } else if (c == ';' && ++sections > kMaxSections) {
      return "has more than four sections";
    }
  }
  return "";
}

}  // namespace

StyleId Styles::Find(const Style& style) {
  const auto found =
      std::ranges::find_if(shared_, [&](StyleId id) { return styles_[id] == style; });
  if (found != shared_.end()) return *found;
  styles_.push_back(style);
  return shared_.emplace_back(styles_.size() - 1);
}

StyleId Styles::AddClock(const ClockFormat& format) {
  if (styles_.size() >= kMaxUnsharedStyles) {
    return Find({.number_format = std::string(format.milliseconds)});
  }
  styles_.push_back({.number_format = std::string(format.seconds)});
  return static_cast<StyleId>(styles_.size() - 1);
}

void Styles::ShowMilliseconds(StyleId id, const ClockFormat& format) {
  styles_[id].number_format = format.milliseconds;
}

std::optional<uint16_t> BuiltInFormatId(std::string_view code) {
  for (const auto& [built_in, id] : kBuiltInFormats) {
    if (built_in == code) return id;
  }
  return std::nullopt;
}

NumberFormats Styles::NumberTheFormats() const {
  NumberFormats formats;
  for (const Style& style : styles_) {
    const std::string_view code = style.number_format;
    if (const std::optional<uint16_t> id = BuiltInFormatId(code)) {
      formats.id_of_style.push_back(*id);
      continue;
    }
    const auto index = std::ranges::find(formats.custom, code) - formats.custom.begin();
    if (index == std::ssize(formats.custom)) formats.custom.push_back(code);
    formats.id_of_style.push_back(static_cast<uint16_t>(NumberFormats::kFirstCustomId + index));
  }
  return formats;
}

Status CheckNumberFormat(std::string_view code) {
  const std::string_view fault = FaultOf(code);
  if (fault.empty()) return Status::OK();
  return UsageError("the number format {} {}", Quoted(code), fault)
      .Remedy("give a code as in Excel's Format Cells dialog, such as #,##0.00 or dd.mm.yyyy");
}

}  // namespace rowferry::writing
