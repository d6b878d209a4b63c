#include "workbook/layout/table/report.h"

#include <arrow/type.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/text.h"
#include "types/scalar_text.h"
#include "workbook/containers/binary/unicode.h"
#include "workbook/layout/table/report_options.h"
#include "workbook/writing/colors.h"
#include "workbook/writing/hyperlinks.h"
#include "workbook/writing/sheet_features.h"
#include "workbook/writing/totals.h"

namespace rowferry::writing {
namespace {

// These are Excel's limits.
constexpr int64_t kMaxWidth = 255;
constexpr size_t kMaxSeries = 255;
constexpr size_t kMaxChoiceUnits = 255;

using Pair = std::pair<std::string_view, std::string_view>;

Error WrongForm(const Option& option, std::string_view value) {
  return UsageError("--{} takes {}, not {}", option.name, option.value_name, Quoted(value));
}

Result<Pair> SplitSetting(const Option& option, std::string_view value) {
  const size_t equals = value.find('=');
  if (equals == std::string_view::npos) return WrongForm(option, value);
  return Pair(value.substr(0, equals), value.substr(equals + 1));
}

/// Applies the options of a report, with one method for each option.
class ReportBuilder {
 public:
  ReportBuilder(const LayoutOptions& layout, SheetSettings& settings, Styles& styles,
                TableDescription& table, Context& context)
      : layout_(layout), settings_(settings), styles_(styles), table_(table), context_(context) {}

  Status Run() {
    using Step = Status (ReportBuilder::*)(std::string_view);
    // Wrapping comes before links, since a link's style derives from the wrapped style.
    const std::pair<const ColumnOption*, Step> steps[] = {
        {&layout_.widths, &ReportBuilder::SetWidth},
        {&layout_.wraps, &ReportBuilder::Wrap},
        {&layout_.links, &ReportBuilder::Link},
        {&layout_.totals, &ReportBuilder::AddTotal},
        {&layout_.highlights, &ReportBuilder::AddHighlight},
        {&layout_.charts, &ReportBuilder::AddChart},
        {&layout_.drop_downs, &ReportBuilder::AddDropDown}};
    for (const auto& [option, step] : steps) {
      ARROW_RETURN_NOT_OK(settings_.ForEach(*option, std::bind_front(step, this)));
    }
    if (layout_.is_table_style_given) MakeTable();
    features_.page = layout_.page;
    features_.frozen_columns = layout_.frozen_columns;
    features_.is_table_style_given = layout_.is_table_style_given;
    features_.has_header = layout_.header;
    table_.features = std::make_shared<const SheetFeatures>(std::move(features_));
    return Status::OK();
  }

 private:
  void MakeTable() {
    if (table_.table_name.empty()) table_.table_name = layout_.default_table;
  }

  [[nodiscard]] int32_t PlaceOf(int column) const { return layout_.start.column + column; }

  [[nodiscard]] bool MayHoldNumbers(int column) const {
    const TableColumn& described = table_.columns[column];
    return described.holds_numbers || !described.type || described.type->id() == arrow::Type::NA;
  }

  Result<int> FindNumbers(const Option& option, std::string_view name) {
    ARROW_ASSIGN_OR_RAISE(const int column, settings_.Find(name));
    if (MayHoldNumbers(column)) return column;
    return UsageError("--{} needs numbers, which the column {} does not hold", option.name,
                      Quoted(name))
        .Remedy("give it another type with --type");
  }

  Status SetWidth(std::string_view value) {
    ARROW_ASSIGN_OR_RAISE(const Pair setting, SplitSetting(kOutColumnWidth, value));
    int64_t width = 0;
    if (ReadInteger(Trim(setting.second), width) != nullptr || width < 1 || width > kMaxWidth) {
      return WrongForm(kOutColumnWidth, value).Remedy("give a width from 1 to 255");
    }
    ARROW_ASSIGN_OR_RAISE(const int column, settings_.Find(setting.first));
    table_.columns[column].width = features_.widths[PlaceOf(column)] = static_cast<int>(width);
    return Status::OK();
  }

  Status Wrap(std::string_view name) {
    ARROW_ASSIGN_OR_RAISE(const int position, settings_.Find(name));
    TableColumn& column = table_.columns[position];
    if (column.holds_numbers) return Status::OK();  // A number never wraps.
    Style style = styles_.all()[column.style];
    style.wrap = true;
    column.style = styles_.Find(style);
    return Status::OK();
  }

  Status Link(std::string_view name) {
    ARROW_ASSIGN_OR_RAISE(const int position, settings_.Find(name));
    TableColumn& column = table_.columns[position];
    if (!column.formula.empty()) {
      return UsageError("--out-link-columns: {} is a column of formulas", Quoted(name))
          .Remedy("use HYPERLINK in its formula");
    }
    column.link_style = styles_.Find(LinkStyle(styles_.all()[column.style]));
    return Status::OK();
  }

  Status AddTotal(std::string_view value) {
    ARROW_ASSIGN_OR_RAISE(const Pair setting, SplitSetting(kOutTotals, value));
    ARROW_ASSIGN_OR_RAISE(const TotalFunction* function, TotalFunction::Find(setting.second));
    ARROW_ASSIGN_OR_RAISE(const int column, function->counts()
                                                ? settings_.Find(setting.first)
                                                : FindNumbers(kOutTotals, setting.first));
    if (std::exchange(table_.columns[column].total, function) != nullptr) {
      return UsageError("--out-totals names {} twice, and a column has one total",
                        Quoted(setting.first));
    }
    MakeTable();
    return Status::OK();
  }

  Status AddHighlight(std::string_view value) {
    ARROW_ASSIGN_OR_RAISE(const Pair setting, SplitSetting(kOutHighlight, value));
    const std::vector<std::string> words = SplitText(ToLower(Trim(setting.first)), ':');
    if (words.empty()) return WrongForm(kOutHighlight, value);
    if (words[0] == "scale" || words[0] == "bar") return AddScale(words, setting.second);
    const bool is_for_row = words.size() == 2 && words[0] == "row";
    Highlight highlight;
    ARROW_ASSIGN_OR_RAISE(highlight.style,
                          ParseHighlightStyle(is_for_row ? words[1] : setting.first));
    const Status bound = BindCondition(setting.second, highlight);
    if (!bound.ok()) {
      Error error = Error::From(bound);
      error.kind = ErrorKind::kUsage;
      constexpr std::string_view kFlag = "--out-highlight";
      const std::string rest =
          error.cause.starts_with(kFlag) ? error.cause.substr(kFlag.size()) : ": " + error.cause;
      error.cause = fmt::format("{} {}{}", kFlag, Quoted(value), rest);
      return error;
    }
    if (is_for_row) {
      highlight.is_for_row = true;
      highlight.first_column = PlaceOf(0);
      highlight.last_column = PlaceOf(static_cast<int>(table_.columns.size()) - 1);
    }
    features_.highlights.push_back(std::move(highlight));
    return Status::OK();
  }

  /// The highlight is for the first column that the condition names.
  Status BindCondition(std::string_view text, Highlight& highlight) {
    ARROW_ASSIGN_OR_RAISE(const auto condition, Condition::Parse(text, kOutHighlight.name));
    for (const std::string& name : condition->Columns()) ARROW_RETURN_NOT_OK(settings_.Find(name));
    std::optional<int32_t> first;
    const auto find = [&](const std::string& name) -> Result<ConditionColumn> {
      ARROW_ASSIGN_OR_RAISE(const int column, settings_.Find(name));
      first = first.value_or(PlaceOf(column));
      return ConditionColumn{{layout_.start.row + (layout_.header ? 1 : 0), PlaceOf(column)},
                             table_.columns[column].type};
    };
    ARROW_ASSIGN_OR_RAISE(highlight.formula,
                          ConditionFormula(*condition, find, context_.time_zone()));
    highlight.first_column = highlight.last_column = first.value_or(0);
    return Status::OK();
  }

  /// `words` are scale or bar, and any colours.
  Status AddScale(std::vector<std::string> words, std::string_view name) {
    const bool is_bar = words[0] == "bar";
    if (words.size() == 1 && is_bar) words = {"bar", "blue"};
    if (words.size() == 1) words = {"scale", "red", "yellow", "green"};
    if (words.size() == 2 && !is_bar) words.insert(words.begin() + 1, "white");
    if (words.size() > (is_bar ? 2 : 4)) {
      return UsageError("--out-highlight takes one colour for a bar, and up to three for a scale");
    }
    Highlight highlight{.kind = is_bar ? Highlight::Kind::kBar : Highlight::Kind::kScale};
    for (const std::string& word : std::span(words).subspan(1)) {
      ARROW_ASSIGN_OR_RAISE(highlight.colors.emplace_back(), ParseColor(word));
    }
    ARROW_ASSIGN_OR_RAISE(const int column, FindNumbers(kOutHighlight, name));
    highlight.first_column = highlight.last_column = PlaceOf(column);
    features_.highlights.push_back(std::move(highlight));
    return Status::OK();
  }

  Status AddChart(std::string_view value) {
    // The names are in the order of Chart::Kind.
    const std::vector<std::string> kinds{"column", "bar", "line", "pie", "scatter"};
    const size_t first = value.find(':');
    size_t second = value.find(':', first + 1);
    if (second == std::string_view::npos) return WrongForm(kOutChart, value);
    // The name of the category may itself have colons, as those of HBase do.
    const auto category_until = [&](size_t end) {
      return value.substr(first + 1, end - first - 1);
    };
    for (size_t end = second; end != std::string_view::npos; end = value.find(':', end + 1)) {
      if (std::ranges::contains(settings_.columns(), category_until(end))) second = end;
    }
    const auto kind = std::ranges::find(kinds, ToLower(Trim(value.substr(0, first))));
    if (kind == kinds.end()) {
      return UsageError("--out-chart has no kind {}", Quoted(value.substr(0, first)))
          .Remedy(Suggest(value.substr(0, first), kinds));
    }
    Chart chart{.kind = static_cast<Chart::Kind>(kind - kinds.begin())};
    ARROW_ASSIGN_OR_RAISE(const int category, chart.kind == Chart::Kind::kScatter
                                                  ? FindNumbers(kOutChart, category_until(second))
                                                  : settings_.Find(category_until(second)));
    chart.category = PlaceOf(category);
    chart.has_text_categories = !MayHoldNumbers(category);
    ARROW_ASSIGN_OR_RAISE(const auto names, SplitList(kOutChart, value.substr(second + 1)));
    if (names.empty() || names.size() > (chart.kind == Chart::Kind::kPie ? 1 : kMaxSeries)) {
      return UsageError(
          "--out-chart takes one column of values for a pie, and up to 255 otherwise");
    }
    for (const std::string& name : names) {
      ARROW_ASSIGN_OR_RAISE(const int column, FindNumbers(kOutChart, name));
      chart.values.push_back(PlaceOf(column));
    }
    features_.charts.push_back(std::move(chart));
    return Status::OK();
  }

  Status AddDropDown(std::string_view value) {
    ARROW_ASSIGN_OR_RAISE(const Pair setting, SplitSetting(kOutDropDown, value));
    ARROW_ASSIGN_OR_RAISE(const auto choices, SplitList(kOutDropDown, setting.second));
    const std::string joined = fmt::to_string(fmt::join(choices, ","));
    if (joined.empty() || !IsUtf8(joined) || CountUnits(joined) > kMaxChoiceUnits ||
        std::ranges::count(joined, ',') >= std::ssize(choices)) {
      return UsageError(
                 "--out-drop-down: Excel takes choices without commas, of 1 to 255 "
                 "characters in all")
          .At({.column = std::string(setting.first)});
    }
    ARROW_ASSIGN_OR_RAISE(const int column, settings_.Find(setting.first));
    if (std::ranges::contains(features_.drop_downs, PlaceOf(column), &DropDown::column)) {
      return UsageError("--out-drop-down names {} twice", Quoted(setting.first));
    }
    features_.drop_downs.push_back({PlaceOf(column), joined});
    return Status::OK();
  }

  const LayoutOptions& layout_;
  SheetSettings& settings_;
  Styles& styles_;
  TableDescription& table_;
  Context& context_;
  SheetFeatures features_;
};

}  // namespace

Status DescribeReport(const LayoutOptions& layout, SheetSettings& settings, Styles& styles,
                      TableDescription& table, Context& context) {
  return ReportBuilder(layout, settings, styles, table, context).Run();
}

}  // namespace rowferry::writing
