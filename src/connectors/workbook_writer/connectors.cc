#include "connectors/connector.h"
#include "core/common_options.h"
#include "storage/file_sink.h"
#include "workbook/protection/options.h"
#include "workbook/writing/cells/cell_encoder.h"
#include "workbook/writing/ods/ods_writer.h"
#include "workbook/writing/options.h"
#include "workbook/writing/table/table_encoder.h"
#include "workbook/writing/xls/xls_writer.h"
#include "workbook/writing/xlsx/xlsx_writer.h"

namespace rowferry {
namespace writing {
namespace {

using MakeWriter = decltype(&MakeXlsxWriter);

Result<std::unique_ptr<Sink>> MakeWorkbookSink(const std::string& location,
                                               const BookLimits& limits, MakeWriter make_writer,
                                               const protection::Measures& measures,
                                               Context& context) {
  ARROW_ASSIGN_OR_RAISE(const TableOptions table, TableOptions::From(context.options(), limits));
  ARROW_ASSIGN_OR_RAISE(const Properties properties, Properties::From(context));
  const bool as_cells = context.options().Flag(kOutCells);
  if (as_cells) ARROW_RETURN_NOT_OK(CheckCellOptions(context.options()));
  const auto make_encoder = [=, &context](std::shared_ptr<arrow::io::OutputStream> out,
                                          int64_t memory) -> Result<std::unique_ptr<FileEncoder>> {
    // Cells have to be sorted, while the rows of a table only pass through.
    const int64_t share = as_cells ? memory - memory / 4 : memory / 4;
    ARROW_ASSIGN_OR_RAISE(
        auto writer, make_writer(std::move(out), properties, measures, memory - share, context));
    if (as_cells) return MakeCellEncoder(std::move(writer), share, context);
    return MakeTableEncoder(std::move(writer), table, share, context);
  };
  return MakeFileSink(location,
                      {.extension = std::string(limits.format),
                       .make_encoder = make_encoder,
                       .table_per_source = table.table_per_source()},
                      context);
}

OptionList WorkbookOptions(std::initializer_list<OptionList> own) {
  OptionList options{&kOutSheet,        &kOutSheetPerSource, &kOutHeader, &kOutStartCell,
                     &kOutNumberFormat, &kOutTable,          &kOutPlain,  &kOutTruncateText,
                     &kOutCells,        &kOutProperty};
  for (const OptionList& more : own) options.insert(options.end(), more.begin(), more.end());
  return options;
}

Result<std::unique_ptr<Sink>> MakeXlsxSink(const std::string& location, Context& context) {
  ARROW_ASSIGN_OR_RAISE(const auto measures, protection::Measures::ForXlsx(location, context));
  return MakeWorkbookSink(location, kXlsxLimits, MakeXlsxWriter, measures, context);
}

Result<std::unique_ptr<Sink>> MakeXlsSink(const std::string& location, Context& context) {
  ARROW_ASSIGN_OR_RAISE(const auto measures, protection::Measures::ForXls(location, context));
  return MakeWorkbookSink(location, kXlsLimits, MakeXlsWriter, measures, context);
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
                                    Properties properties, const protection::Measures&,
                                    int64_t memory,
                                    Context& run) -> Result<std::unique_ptr<BookWriter>> {
    return MakeOdsWriter(std::move(out), std::move(properties), memory, run);
  };
  return MakeWorkbookSink(location, kOdsLimits, make_writer, {}, context);
}

}  // namespace
}  // namespace writing

const Connector& XlsxWriterConnector() {
  static const Connector connector{
      .name = "xlsx",
      .extensions = {"xlsx"},
      .sink_options =
          writing::WorkbookOptions({{&writing::kOutCompressionLevel, &writing::kOutCellAddresses},
                                    protection::PasswordWritingOptions(),
                                    protection::PackageWritingOptions()}),
      .make_sink = writing::MakeXlsxSink};
  return connector;
}

const Connector& XlsWriterConnector() {
  static const Connector connector{
      .name = "xls",
      .extensions = {"xls"},
      .sink_options = writing::WorkbookOptions({protection::PasswordWritingOptions()}),
      .make_sink = writing::MakeXlsSink};
  return connector;
}

const Connector& OdsWriterConnector() {
  static const Connector connector{
      .name = "ods",
      .extensions = {"ods"},
      .sink_options = writing::WorkbookOptions({{&writing::kOutCompressionLevel}}),
      .make_sink = writing::MakeOdsSink};
  return connector;
}

}  // namespace rowferry
