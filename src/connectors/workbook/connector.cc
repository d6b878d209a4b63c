#include "connectors/connector.h"

#include "connectors/workbook/sources.h"
#include "core/text.h"
#include "options/common_options.h"
#include "text/delimited/options.h"
#include "types/notation.h"
#include "workbook/calculation/options.h"
#include "workbook/detection/opening.h"
#include "workbook/formats/markup/recognition.h"
#include "workbook/model/workbook.h"
#include "workbook/protection/options.h"
#include "workbook/table/ordered_rows.h"
#include "workbook/table/sheet_choice.h"
#include "workbook/table/table_options.h"

namespace rowferry {
namespace {

std::string PlaceOnSheet(const Options& options) {
  std::string place = PlaceOfRange(options);
  if (options.Has(kTable)) place += " table " + ToLower(options.Text(kTable));
  if (options.Flag(kCells)) place += " cells";
  return place;
}

}  // namespace

const Connector& WorkbookConnector() {
  static const Connector connector{
      .name = "workbook",
      .abilities = {Ability::kRead, Ability::kDelimitedText},
      .extensions = {"xlsx", "xlsm", "xltx", "xltm", "xls", "xlt", "xlsb", "ods", "ots", "fods",
                     "htm", "html", "mht", "mhtml"},
      .recognise =
          [](std::string_view head) {
            if (LooksLikeWorkbook(head)) return Recognition::kCertain;
            const bool is_possible = RecogniseMarkup(head) == MarkupFormat::kPerhapsHtml ||
                                     LooksLikeDelimitedSheet(head);
            return is_possible ? Recognition::kPossible : Recognition::kNo;
          },
      .source_options = protection::WithReadingOptions(
          formula::WithReadingOptions(csv::WithDialectOptions({&kSheet,
                                                               &kAllSheets,
                                                               &kSheetPattern,
                                                               &kTable,
                                                               &kRange,
                                                               &kHeader,
                                                               &kHeaderRow,
                                                               &kHeaderHeight,
                                                               &kHeaderPattern,
                                                               &kHeaderReplacement,
                                                               &kSkipRows,
                                                               &kSkipFooter,
                                                               &kSkipTotals,
                                                               &kSkipHiddenRows,
                                                               &kKeepEmptyRows,
                                                               &kSortCells,
                                                               &kFillMerged,
                                                               &kNullValue,
                                                               &kErrorCells,
                                                               &kDisplayText,
                                                               &kKeepLeadingZeros,
                                                               &kCells,
                                                               &kProperty,
                                                               &kPropertyMatch,
                                                               &kSkipBadFiles,
                                                               &kEncoding,
                                                               &kMaxPartSize,
                                                               &kLaterSheetsFrom,
                                                               &kHeaderWith,
                                                               &kStopAtBlankRow,
                                                               &kTableNumber,
                                                               &kSkipStruckRows,
                                                               &kAddLink,
                                                               &kAddColour,
                                                               &kAddIndent,
                                                               &kKeepMixed}))),
      .make_source =
          [](SourceArguments arguments, Context& context) {
            return (context.options().Flag(kCells) ? MakeCellsSource : MakeWorkbookSource)(
                std::move(arguments), context);
          },
      .name_part = PlaceOnSheet};
  return connector;
}

}  // namespace rowferry
