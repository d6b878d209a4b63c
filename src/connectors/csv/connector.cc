#include "connectors/csv/csv.h"
#include "core/common_options.h"
#include "core/values/notation.h"
#include "text/delimited/likeness.h"
#include "text/delimited/options.h"

namespace rowferry {
namespace {

Recognition Recognise(std::string_view head) {
  const csv::Likeness likeness = csv::LikenessOf(head);
  if (likeness == csv::Likeness::kBinary || head.substr(0, 8).contains("<?xml")) {
    return Recognition::kNo;
  }
  return likeness == csv::Likeness::kRegularColumns ? Recognition::kLikely : Recognition::kPossible;
}

}  // namespace

const Connector& CsvConnector() {
  static const Connector connector{
      .name = "csv",
      .extensions = {"csv", "tsv", "txt"},
      .recognise = Recognise,
      .source_options = {&csv::kDelimiter, &csv::kQuoting, &kEncoding, &kLocale, &kDecimalMark,
                         &kDateOrder, &kDateFormat, &kHeader, &kHeaderRow, &kSkipRows,
                         &kKeepEmptyRows, &kNullValue},
      .make_source = csv::MakeSource,
      .sink_options = {&csv::kOutDelimiter, &kOutHeader, &csv::kOutDefuseFormulas},
      .make_sink = csv::MakeSink};
  return connector;
}

}  // namespace rowferry
