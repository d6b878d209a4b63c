#include "connectors/connector.h"

#include "connectors/workbook/cells_source.h"
#include "connectors/workbook/workbook_source.h"
#include "core/common_options.h"
#include "workbook/table/sheet_choice.h"
#include "workbook/table/table_options.h"
#include "workbook/workbook.h"

namespace rowferry {

const Connector& WorkbookConnector() {
  static const Connector connector{
      .name = "workbook",
      .extensions = {"xlsx", "xlsm", "xltx", "xltm"},
      .recognise =
          [](std::string_view head) {
            return LooksLikeWorkbook(head) ? Recognition::kCertain : Recognition::kNo;
          },
      .source_options =
          {&kSheet,         &kAllSheets,    &kSheetPattern,   &kTable,         &kRange,
           &kHeader,        &kHeaderRow,    &kHeaderHeight,   &kHeaderPattern, &kHeaderReplacement,
           &kSkipRows,      &kSkipFooter,   &kSkipHiddenRows, &kKeepEmptyRows, &kFillMerged,
           &kNullValue,     &kErrorCells,   &kDisplayText,    &kCells,         &kProperty,
           &kPropertyMatch, &kSkipBadFiles, &kMaxPartSize},
      .make_source =
          [](SourceArguments arguments, Context& context) {
            return (context.options().Flag(kCells) ? MakeCellsSource : MakeWorkbookSource)(
                std::move(arguments), context);
          }};
  return connector;
}

}  // namespace rowferry
