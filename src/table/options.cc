#include "table/options.h"

#include <algorithm>

#include "core/text.h"
#include "options/common_options.h"

namespace rowferry {

Status CheckExcludes(const Options& options, const Option& option, const OptionList& others) {
  const auto is_on = [&options](const Option& given) {
    return options.Has(given) && (given.type != OptionType::kFlag || options.Flag(given));
  };
  for (const Option* other : others) {
    if (is_on(option) && is_on(*other)) {
      return UsageError("--{} and --{} do not go together", option.name, other->name);
    }
  }
  return Status::OK();
}

Result<table::Settings> table::Settings::From(const Options& options) {
  const bool describes_header = options.Has(kHeaderRow) || options.Has(kHeaderHeight);
  if (!options.Flag(kHeader) && options.Has(kHeaderWith)) {
    return UsageError("--no-header contradicts --header-with");
  }
  if (!options.Flag(kHeader) && describes_header) {
    return UsageError("--no-header contradicts --header-row and --header-height");
  }
  if (options.Has(kHeaderReplacement) && !options.Has(kHeaderPattern)) {
    return UsageError("--header-replacement needs --header-pattern");
  }
  ARROW_RETURN_NOT_OK(CheckExcludes(options, kKeepEmptyRows, {&kSkipTotals, &kStopAtBlankRow}));
  ARROW_RETURN_NOT_OK(CheckExcludes(options, kHeaderWith, {&kHeaderRow}));
  ARROW_RETURN_NOT_OK(CheckExcludes(options, kTableNumber, {&kHeaderRow, &kSkipRows}));
  Settings settings{
      .table_number = static_cast<size_t>(options.Integer(kTableNumber)),
      .header_names = options.List(kHeaderWith),
      .renamings = options.List(kRename),
      .header_height = static_cast<size_t>(options.Integer(kHeaderHeight)),
      .insists_on_header = describes_header || options.Has(kHeader) || options.Has(kHeaderWith),
      .header_replacement = options.Text(kHeaderReplacement),
      .footer_rows = static_cast<size_t>(options.Integer(kSkipFooter)),
      .skips_totals = options.Flag(kSkipTotals),
      .stops_at_blank_row = options.Flag(kStopAtBlankRow),
      .skips_bad_files = options.Flag(kSkipBadFiles)};
  if (options.Has(kHeaderWith) &&
      (settings.header_names.empty() ||
       std::ranges::any_of(settings.header_names,
                           [](const std::string& name) { return Trim(name).empty(); }))) {
    return UsageError("--header-with has an empty name");
  }
  if (options.Has(kHeaderPattern)) {
    ARROW_ASSIGN_OR_RAISE(settings.header_pattern,
                          Regex::Compile(options.Text(kHeaderPattern), kHeaderPattern.name));
  }
  return settings;
}

}  // namespace rowferry
