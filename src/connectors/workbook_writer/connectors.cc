#include "connectors/workbook_writer/connectors.h"

#include <arrow/type.h>

#include <algorithm>

#include "connectors/connector.h"
#include "connectors/workbook_writer/file_per_value.h"
#include "core/error.h"
#include "core/text.h"
#include "file_tables/file_sink.h"
#include "file_tables/options.h"
#include "options/common_options.h"
#include "storage/output_file.h"
#include "storage/registry.h"
#include "table/options.h"
#include "types/columns.h"
#include "workbook/calculation/calculating_writer.h"
#include "workbook/formats/ods/write/ods_writer.h"
#include "workbook/formats/xls/write/xls_writer.h"
#include "workbook/formats/xlsx/write/xlsx_writer.h"
#include "workbook/layout/cells/cell_encoder.h"
#include "workbook/layout/table/layout_options.h"
#include "workbook/layout/table/named_groups.h"
#include "workbook/layout/table/report_options.h"
#include "workbook/layout/table/table_encoder.h"
#include "workbook/protection/access.h"
#include "workbook/protection/options.h"
#include "workbook/table/sheet_choice.h"
#include "workbook/templates/template_writer.h"
#include "workbook/writing/default_options.h"
#include "workbook/writing/names.h"
#include "workbook/writing/options.h"

namespace rowferry {
namespace writing {
namespace {

using MakeWriter = decltype(&MakeXlsxWriter);

/// What differs between the formats.
struct WorkbookKind {
  std::string_view extension;  ///< This is the format of `limits`, or xlsm.
  BookLimits limits;
  MakeWriter make_writer;
  protection::OutputProtection output_protection;
  std::string file_pattern;  ///< See LayoutOptions.
};

/// Returns the version of the workbook that --append adds to, or nothing for a folder or a new
/// file.
Result<std::optional<std::string>> VersionToExtend(const std::string& location, Context& context) {
  if (!context.options().Flag(kAppend) || location.ends_with('/')) return std::nullopt;
  const auto files = FileSystemOf(location, context);
  ARROW_ASSIGN_OR_RAISE(const FileFacts facts,
                        At({.location = location}, files->Examine(location)));
  if (facts.kind != FileFacts::Kind::kFile) return std::nullopt;
  return facts.version;
}

/// With `appends`, the file at `location` serves as its own template.
Result<FileFormat> WorkbookFormat(const WorkbookKind& kind, const std::string& location,
                                  bool appends, const PlacedRowsLog& placed, Context& context) {
  const Options& options = context.options();
  for (const Option* option : {&kOutTemplate, &kOutCells, &kOverwrite}) {
    if (!appends || !options.Has(*option)) continue;
    return UsageError("--append keeps all that the workbook has, and --{} does not", option->name)
        .Remedy("give only one of them");
  }
  ARROW_ASSIGN_OR_RAISE(
      LayoutOptions table,
      LayoutOptions::From(options, kind.limits, appends || options.Has(kOutTemplate)));
  table.file_pattern = kind.file_pattern;
  ARROW_ASSIGN_OR_RAISE(const BookOptions book, BookOptions::From(context));
  ARROW_RETURN_NOT_OK(protection::CheckNeeds(options, {&kOutTemplatePassword}, kOutTemplate));
  std::optional<CellOptions> cells;
  if (options.Flag(kOutCells)) {
    ARROW_ASSIGN_OR_RAISE(cells, CellOptions::From(options));
  }
  std::shared_ptr<const Template> form;
  std::string default_sheet(kDefaultSheetName);
  if (table.has_template) {
    ARROW_ASSIGN_OR_RAISE(TemplateOptions filling,
                          TemplateOptions::From(options, appends, location));
    filling.has_sheet_per_value = !table.sheet_pattern.empty();
    ARROW_ASSIGN_OR_RAISE(form, Template::Open(kind.extension, std::move(filling), book,
                                               kind.output_protection, context));
    default_sheet = form->first_sheet();
    table.default_table = form->FreeTableName();
    if (appends) table.default_sheet = form->FreeSheetName();
  }
  if (cells) cells->default_sheet = table.sheets.empty() ? default_sheet : table.sheets.front();
  const auto make_book = [=, &context](std::shared_ptr<arrow::io::OutputStream> out,
                                       int64_t memory) -> Result<std::unique_ptr<BookWriter>> {
    if (form) return form->MakeWriter(std::move(out), placed, memory);
    if (!cells && !table.has_formulas())
      return kind.make_writer(std::move(out), book, kind.output_protection, memory, context);
    ARROW_ASSIGN_OR_RAISE(
        auto writer,
        kind.make_writer(std::move(out), book, kind.output_protection, memory / 2, context));
    return WithResults(std::move(writer), location, book.links, memory / 2, context);
  };
  const auto make_encoder = [=, &context](std::shared_ptr<arrow::io::OutputStream> out,
                                          int64_t memory) -> Result<std::unique_ptr<FileEncoder>> {
    if (placed) placed->clear();
    // A sheet for each value is written after all rows have arrived, so the writer can use the
    // memory of the batches in transit.
    const int64_t waiting = table.sheet_pattern.empty() ? 0 : memory;
    memory -= waiting / 2;
    // Cells have to be sorted, while the rows of a table only pass through.
    const int64_t share = cells ? memory - memory / 4 : memory / 4;
    ARROW_ASSIGN_OR_RAISE(auto writer, make_book(std::move(out), memory - share));
    if (cells) return MakeCellEncoder(std::move(writer), *cells, share, context);
    // In a template, only the template's writer knows where the rows go.
    auto sheets =
        MakeTableEncoder(std::move(writer), table, form ? nullptr : placed, share, context);
    if (table.sheet_pattern.empty()) return sheets;
    return WithSheetPerValue(std::move(sheets), table.sheet_pattern, waiting, context);
  };
  return FileFormat{.extension = std::string(kind.extension),
                    .make_encoder = make_encoder,
                    .table_per_source = table.table_per_source() && table.sheet_pattern.empty(),
                    .extends_file = true,
                    .remedy_if_exists =
                        "pass --append to add a sheet or rows to it, or --overwrite to replace it "
                        "with all its sheets"};
}

Result<std::unique_ptr<Sink>> MakeWorkbookSink(const std::string& location, WorkbookKind kind,
                                               Context& context) {
  const Options& options = context.options();
  PlacedRowsLog placed = std::make_shared<std::vector<PlacedRows>>();
  if (NamesFilePerValue(location)) {
    kind.file_pattern = location.substr(location.rfind('/') + 1);
    FilesPerValue files{.extend =
                            [=, &context](const std::string& path) {
                              return WorkbookFormat(kind, path, /*appends=*/true, placed, context);
                            },
                        .placed = placed};
    ARROW_ASSIGN_OR_RAISE(files.format,
                          WorkbookFormat(kind, location, /*appends=*/false, placed, context));
    return MakeFilePerValueSink(location, std::move(files), context);
  }
  const std::vector<std::string> partitions = options.List(kPartitionBy);
  if (!partitions.empty() && ToLower(location).ends_with(fmt::format(".{}", kind.extension))) {
    context.Say(Severity::kNote,
                fmt::format("--partition-by makes a folder of workbooks; for one workbook with a "
                            "sheet for each value, pass --out-sheet {} instead",
                            Quoted('{' + partitions.front() + '}')));
  }
  ARROW_ASSIGN_OR_RAISE(const auto version, VersionToExtend(location, context));
  const bool is_plain = !version && !options.Has(kOutTemplate) &&
                        options.List(kOutSheet).size() <= 1 && !options.Flag(kOutSheetPerSource) &&
                        !options.Has(kOutTotals);
  if (is_plain || NamesFolder(location, options) ||
      FileSystemOf(location, context)->IsFolder(location))
    placed = nullptr;
  ARROW_ASSIGN_OR_RAISE(FileFormat format,
                        WorkbookFormat(kind, location, version.has_value(), placed, context));
  ARROW_ASSIGN_OR_RAISE(auto sink, MakeFileSink(location, std::move(format), context));
  // The sink notices any later change of the file. This check covers the time until the sink was
  // made.
  ARROW_ASSIGN_OR_RAISE(const auto version_now, VersionToExtend(location, context));
  if (version_now != version) {
    return IoError("another program has changed the file since this run started")
        .At({.location = location})
        .Remedy("run the command again");
  }
  if (!placed) return sink;
  return WithWrittenParts(std::move(sink), location, std::move(placed));
}

const OptionList& ExcelOptions() {
  static const OptionList options{&kOutTemplate, &kOutTemplatePassword, &kOutLinks, &kOutLinkDir,
                                  &kOutLinkPassword};
  return options;
}

OptionList WorkbookOptions(std::initializer_list<OptionList> own) {
  OptionList options{&kOutSheet,        &kOutSheetPerSource, &kOutHeader, &kOutStartCell,
                     &kOutNumberFormat, &kOutTable,          &kOutPlain,  &kOutTruncateText,
                     &kOutCells,        &kOutProperty,       &kOutFormula};
  options.insert(options.end(), std::begin(kReportOptions), std::end(kReportOptions));
  for (const OptionList& more : own) options.insert(options.end(), more.begin(), more.end());
  options.insert(options.end(), {&kOutDateNumberFormat, &kOutTimestampNumberFormat, &kOutSpill,
                                 &kOutCommentAuthor, &kOutCommentWidth, &kOutCommentHeight});
  return options;
}

Result<std::unique_ptr<Sink>> MakeXlsxSink(const std::string& location, Context& context) {
  ARROW_ASSIGN_OR_RAISE(const auto output_protection,
                        protection::ProtectionForXlsx(location, context));
  const Options& options = context.options();
  const bool has_macros =
      (options.Has(kTo) ? ToLower(options.Text(kTo)) : FormatExtension(location)) == "xlsm";
  if (has_macros && !options.Has(kOutTemplate) &&
      !(options.Flag(kAppend) && FileSystemOf(location, context)->Exists(location))) {
    return UsageError("an xlsm file gets its macros from --out-template")
        .Remedy("pass one, or write xlsx");
  }
  return MakeWorkbookSink(
      location, {has_macros ? "xlsm" : "xlsx", kXlsxLimits, MakeXlsxWriter, output_protection},
      context);
}

Result<std::unique_ptr<Sink>> MakeXlsSink(const std::string& location, Context& context) {
  ARROW_ASSIGN_OR_RAISE(const auto output_protection,
                        protection::ProtectionForXls(location, context));
  return MakeWorkbookSink(location, {"xls", kXlsLimits, MakeXlsWriter, output_protection}, context);
}

Result<std::unique_ptr<Sink>> MakeOdsSink(const std::string& location, Context& context) {
  for (const OptionList& options :
       {protection::PasswordWritingOptions(), protection::PackageWritingOptions()}) {
    for (const Option* option : options) {
      if (!context.options().Has(*option)) continue;
      return UsageError("--{}: rowferry neither encrypts nor signs ods files", option->name)
          .Remedy("write xlsx");
    }
  }
  const MakeWriter make_writer = [](std::shared_ptr<arrow::io::OutputStream> out,
                                    const BookOptions& book, const protection::OutputProtection&,
                                    int64_t memory,
                                    Context& run) -> Result<std::unique_ptr<BookWriter>> {
    return MakeOdsWriter(std::move(out), book, memory, run);
  };
  return MakeWorkbookSink(location, {"ods", kOdsLimits, make_writer, {}}, context);
}

/// Checks that each column of --out-number-format is in some table, or is made by --out-formula.
Status CheckFormattedColumns(std::span<const std::shared_ptr<arrow::Schema>> tables,
                             const Options& options) {
  const auto name_in = [](const std::string& entry) { return entry.substr(0, entry.find('=')); };
  for (const std::string& format : options.List(kOutNumberFormat)) {
    Status found;
    if (name_in(format).contains('!')) continue;  // The sheets have no names yet.
    for (const auto& table : tables) {
      std::vector<std::string> columns = table->field_names();
      for (const std::string& formula : options.List(kOutFormula)) {
        if (!std::ranges::contains(columns, name_in(formula))) columns.push_back(name_in(formula));
      }
      found = FindColumn(columns, name_in(format), kOutNumberFormat.name).status();
      if (found.ok()) break;
    }
    ARROW_RETURN_NOT_OK(found);
  }
  return Status::OK();
}

}  // namespace
}  // namespace writing

const Connector& XlsxWriterConnector() {
  static const Connector connector{
      .name = "xlsx",
      .abilities = WithFileWriting({Ability::kTablePerSource, Ability::kMixedColumns}),
      .extensions = {"xlsx", "xlsm"},
      .sink_options =
          writing::WorkbookOptions({{&writing::kOutCompressionLevel, &writing::kOutCellAddresses},

                                    writing::ExcelOptions(),
                                    protection::PasswordWritingOptions(),
                                    protection::PackageWritingOptions()}),
      .make_sink = writing::MakeXlsxSink,
      .check_columns = writing::CheckFormattedColumns,
      .read_back = writing::WorkbookReadBack()};
  return connector;
}

const Connector& XlsWriterConnector() {
  static const Connector connector{
      .name = "xls",
      .abilities = WithFileWriting({Ability::kTablePerSource, Ability::kMixedColumns}),
      .extensions = {"xls"},
      .sink_options =
          writing::WorkbookOptions({writing::ExcelOptions(), protection::PasswordWritingOptions()}),
      .make_sink = writing::MakeXlsSink,
      .check_columns = writing::CheckFormattedColumns,
      .read_back = writing::WorkbookReadBack()};
  return connector;
}

const Connector& OdsWriterConnector() {
  static const Connector connector{
      .name = "ods",
      .abilities = WithFileWriting({Ability::kTablePerSource, Ability::kMixedColumns}),
      .extensions = {"ods"},
      .sink_options = writing::WorkbookOptions({{&writing::kOutCompressionLevel}}),
      .make_sink = writing::MakeOdsSink,
      .check_columns = writing::CheckFormattedColumns,
      .read_back = writing::WorkbookReadBack()};
  return connector;
}

}  // namespace rowferry

namespace rowferry::writing {
namespace {

CellAddress StartCell(const Options& given) {
  CellAddress start = CellAddress::Parse(given.Text(kOutStartCell)).value_or(CellAddress());
  if (!given.Text(kOutTitle).empty()) start.row += kTitleRows;
  return start;
}

std::string_view Obstacle(const std::string& location, const Options& given) {
  if (given.Flag(kOutCells)) return "--out-cells writes no table";
  const bool fills_many = given.Has(kOutTemplate) && NamesFolder(location, given);
  return fills_many ? "in a folder they are mixed with those of the template" : "";
}

Status Adjust(const std::string& /*location*/, const arrow::Schema& sent, const Options& given,
              ReadBack& plan) {
  CellAddress start = StartCell(given);
  bool has_header = given.Flag(kOutHeader);
  // The columns below a header of several rows are known by their letters.
  const bool is_excel_table =
      given.Has(kOutTable) || given.Has(kOutTotals) || given.Has(kOutTableStyle);
  if (const size_t height = TallHeaderOf(sent).size();
      height > 0 && has_header && !is_excel_table) {
    start.row += static_cast<int32_t>(height);
    has_header = false;
    ARROW_RETURN_NOT_OK(plan.options.Set(kHeader, "false"));
  }
  ARROW_ASSIGN_OR_RAISE(const int32_t columns,
                        plan.NameByHeader(start.row, start.column, has_header, given));
  plan.drops_empty_rows = true;
  ARROW_RETURN_NOT_OK(plan.options.Set(kAllSheets, "true"));
  if (given.Has(kOutTotals)) ARROW_RETURN_NOT_OK(plan.options.Set(kSkipFooter, "1"));
  const int32_t last = std::min(start.column + std::max(columns, 1), kSheetColumns) - 1;
  return plan.options.Set(kRange, fmt::format("{}:{}", start.ToString(), ColumnLetters(last)));
}

class SinkWithParts final : public SinkWrapper {
 public:
  SinkWithParts(std::unique_ptr<Sink> sink, std::string location, PlacedRowsLog placed)
      : SinkWrapper(std::move(sink)), location_(std::move(location)), placed_(std::move(placed)) {}

  [[nodiscard]] std::optional<std::vector<WrittenPart>> WrittenParts() const override {
    std::vector<WrittenPart> parts;
    AddWrittenParts(location_, *placed_, parts);
    return parts;
  }

 private:
  std::string location_;
  PlacedRowsLog placed_;
};

}  // namespace

void AddWrittenParts(const std::string& location, std::span<const PlacedRows> placed,
                     std::vector<WrittenPart>& parts) {
  for (const PlacedRows& rows : placed) {
    if (rows.count == 0 || rows.columns.empty()) continue;
    const auto [left, right] = std::ranges::minmax(rows.columns);
    const CellAddress first{rows.first_row, left};
    const CellAddress last{rows.first_row + rows.count - 1, right};
    WrittenPart& part = parts.emplace_back(WrittenPart{.table = rows.source, .location = location});
    part.read_options = {{std::string(kSheet.name), rows.sheet},
                         {std::string(kRange.name), first.ToString() + ':' + last.ToString()},
                         {std::string(kHeader.name), "false"}};
    for (const int32_t column : rows.columns) part.columns.push_back(ColumnLetters(column));
  }
}

std::unique_ptr<Sink> WithWrittenParts(std::unique_ptr<Sink> sink, std::string location,
                                       PlacedRowsLog placed) {
  return std::make_unique<SinkWithParts>(std::move(sink), std::move(location), std::move(placed));
}

bool NamesFolder(const std::string& location, const Options& options) {
  return location.ends_with('/') || options.Has(kPartitionBy) || options.Has(kMaxRowsPerFile);
}

ReadBackRules WorkbookReadBack() {
  return {.withheld_options = {"sheet", "table", "property", "cells", "links", "link-dir"},
          .obstacle = Obstacle,
          .adjust = Adjust};
}

}  // namespace rowferry::writing
