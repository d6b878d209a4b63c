#include "connectors/connector.h"

#include "connectors/workbook/workbook_source.h"
#include "core/common_options.h"
#include "workbook/table/table_options.h"
#include "workbook/workbook.h"

namespace rowferry {

const Connector& WorkbookConnector() {
  static const Connector connector{
      .name = "xlsx",
      .extensions = {"xlsx", "xlsm", "xltx", "xltm"},
      .recognise =
          [](std::string_view head) {
            return LooksLikeWorkbook(head) ? Recognition::kCertain : Recognition::kNo;
          },
      .source_options = {&kSheet, &kRange, &kHeader, &kHeaderRow, &kSkipRows, &kNullValue,
                         &kErrorCells, &kKeepEmptyRows, &kMaxPartSize},
      .make_source = &MakeWorkbookSource};
  return connector;
}

}  // namespace rowferry
