#include "connectors/csv/csv.h"
#include "core/common_options.h"
#include "core/values/notation.h"
#include "text/delimited/layout.h"
#include "text/delimited/options.h"

namespace rowferry {

const Connector& CsvConnector() {
  static const Connector connector{
      .name = "csv",
      .extensions = {"csv", "tsv", "txt"},
      .recognise = csv::Recognise,
      .source_options = {&csv::kDelimiter, &csv::kQuoting, &kEncoding, &kLocale, &kDecimalMark,
                         &kDateOrder, &kDateFormat, &kHeader, &kHeaderRow, &kSkipRows, &kNullValue},
      .make_source = csv::MakeSource,
      .sink_options = {&csv::kOutDelimiter, &kOutHeader, &csv::kOutDefuseFormulas},
      .make_sink = csv::MakeSink};
  return connector;
}

}  // namespace rowferry
