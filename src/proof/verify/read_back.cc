#include "proof/verify/read_back.h"

#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>

#include "connectors/csv/csv.h"
#include "connectors/elasticsearch/conventions.h"
#include "connectors/elasticsearch/options.h"
#include "connectors/hbase/source.h"
#include "core/columns.h"
#include "core/common_options.h"
#include "core/text.h"
#include "engine/formats.h"
#include "engine/registry.h"
#include "proof/option_transfer.h"
#include "storage/folder/options.h"
#include "storage/mounts.h"
#include "storage/output_file.h"
#include "storage/remote/options.h"
#include "text/delimited/options.h"
#include "wide_rows/options.h"
#include "workbook/table/sheet_choice.h"
#include "workbook/writing/options.h"
#include "workbook/writing/xls/xls_writer.h"

namespace rowferry::proof {
namespace {

namespace es = elasticsearch;

/// These mean something else to a reader, or would make it leave rows out.
constexpr auto kNotPassedOn = std::to_array<std::string_view>(
    {"sheet", "table", "property", "binary", "cells", "families", "start-key", "stop-key",
     "key-prefix", "define", "links", "link-dir"});

bool Takes(const Connector& writer, const Option& option) {
  return OptionNamed(writer.sink_options, option.name) != nullptr;
}

Error Impossible(std::string_view cause) {
  return UsageError("--verify cannot read the rows back, since {}", cause).Remedy("leave it out");
}

Status PassOptionsOn(const Connector& writer, const Connector& reader, const Options& given,
                     Options& options) {
  for (const Option* option : GeneralOptions()) {
    ARROW_RETURN_NOT_OK(TransferOption(given, *option, options, *option));
  }
  for (const Option* option : StorageOptions()) {
    if (option == &kDefine || Takes(writer, *option)) continue;
    ARROW_RETURN_NOT_OK(TransferOption(given, *option, options, *option));
  }
  for (const Option* option : writer.sink_options) {
    const std::string_view name = option->name.substr(option->name.starts_with("out-") ? 4 : 0);
    const Option* counterpart = OptionNamed(reader.source_options, name);
    if (counterpart == nullptr || std::ranges::contains(kNotPassedOn, name)) continue;
    ARROW_RETURN_NOT_OK(TransferOption(given, *option, options, *counterpart));
  }
  for (const std::string& entry : given.List(kDefine)) {
    const bool selects = entry.starts_with("es.query") || entry.starts_with("es.read.") ||
                         entry.starts_with("es.field.read.");
    if (!selects) ARROW_RETURN_NOT_OK(options.Set(kDefine, entry));
  }
  return Status::OK();
}

/// Names the columns as a header row does or, without one, by their letters. Returns how many the
/// files hold, which those that name a folder are not among.
Result<int32_t> NameByHeader(CellAddress start, bool has_header, const Options& given,
                             ReadBack& plan) {
  std::vector<std::string> names;
  names.reserve(plan.columns.size());
  for (const ReadBack::Column& column : plan.columns) names.push_back(column.name);
  std::vector<bool> names_folder(names.size());
  for (const std::string& name : given.List(kPartitionBy)) {
    ARROW_ASSIGN_OR_RAISE(const int column, FindColumn(names, name, kPartitionBy.name));
    names_folder[column] = true;
  }
  std::vector<std::string> header;
  for (size_t column = 0; column < names.size(); ++column) {
    if (!names_folder[column]) header.push_back(has_header ? names[column] : "");
  }
  header = NameColumns(header, start.column);
  for (size_t column = 0, next = 0; column < names.size(); ++column) {
    if (!names_folder[column]) plan.columns[column].name = header[next++];
  }
  if (has_header) {
    ARROW_RETURN_NOT_OK(plan.options.Set(kHeaderRow, std::to_string(start.row)));
  }
  return static_cast<int32_t>(header.size());
}

CellAddress StartCell(const Options& given) {
  return CellAddress::Parse(given.Text(writing::kOutStartCell)).value_or(CellAddress());
}

Status PlanWorkbook(const Options& given, ReadBack& plan) {
  if (given.Has(writing::kOutTemplate))
    return Impossible("they are mixed with those of a template");
  const CellAddress start = StartCell(given);
  ARROW_ASSIGN_OR_RAISE(const int32_t columns,
                        NameByHeader(start, given.Flag(kOutHeader), given, plan));
  plan.drops_empty_rows = true;
  ARROW_RETURN_NOT_OK(plan.options.Set(kAllSheets, "true"));
  const int32_t last = std::min(start.column + std::max(columns, 1), kSheetColumns) - 1;
  return plan.options.Set(kRange, fmt::format("{}:{}", start.ToString(), ColumnLetters(last)));
}

Status PlanDelimited(const std::string& location, const Options& given, ReadBack& plan) {
  const bool has_header = csv::WritesHeader(given);
  ARROW_RETURN_NOT_OK(NameByHeader({}, has_header, given, plan));
  ARROW_RETURN_NOT_OK(plan.options.Set(kHeader, has_header ? "true" : "false"));
  ARROW_RETURN_NOT_OK(plan.options.Set(kKeepEmptyRows, "true"));
  if (given.Has(csv::kOutDelimiter)) return Status::OK();
  const std::string format = given.Has(kTo) ? ToLower(given.Text(kTo)) : FormatExtension(location);
  return plan.options.Set(csv::kDelimiter, format == "tsv" ? "tab" : ",");
}

Status PlanIndex(const arrow::Schema& sent, const Options& given, ReadBack& plan) {
  const bool is_raw = sent.GetFieldIndex(std::string(es::kSourceColumn)) >= 0;
  if (is_raw) ARROW_RETURN_NOT_OK(plan.options.Set(es::kRaw, "true"));
  for (int field = 0; field < sent.num_fields(); ++field) {
    auto& [name, is_json] = plan.columns[field];
    const bool is_property = name == es::kIdColumn || name == es::kRoutingColumn;
    const bool is_unused = given.Has(name == es::kIdColumn ? kKey : es::kOutRouting);
    const auto& metadata = sent.field(field)->metadata();
    is_json = name == es::kSourceColumn || (metadata && metadata->Contains(es::kJsonMappingKey));
    if (is_property && !is_unused) {
      ARROW_RETURN_NOT_OK(plan.options.Set(es::kMeta, name));
    } else if (is_property || name == es::kIndexColumn || (is_raw && name != es::kSourceColumn)) {
      name.clear();
    }
  }
  plan.may_hold_more = !given.Flag(kOverwrite);
  return Status::OK();
}

}  // namespace

Status ReadBack::CheckPossible(const std::string& location, const OpenedSink& destination,
                               const Options& options) {
  const Connector& writer = *destination.connector;
  if (writer.schemes.empty() && !destination.sink->traits().atomic) {
    return Impossible("the destination is a pipe or a device");
  }
  if (options.Flag(writing::kOutCells)) return Impossible("--out-cells writes no table");
  if (writer.name != es::kConnectorName) return Status::OK();
  if (WithoutSecrets(location).contains('{')) return Impossible("they go to several indices");
  if (options.Text(es::kOutOperation) == "delete") return Impossible("they are deleted");
  if (!options.Flag(es::kOutRefresh)) return Impossible("--no-out-refresh leaves them hidden");
  return Status::OK();
}

Result<ReadBack> ReadBack::Make(const std::string& location, const Connector& writer,
                                const arrow::Schema& sent, const Options& options) {
  ReadBack plan{.is_wide = Takes(writer, wide::kOutFamily),
                .may_hold_more = !writer.schemes.empty() || options.Flag(kAppend) ||
                                 options.Flag(kReplacePartitions)};
  for (const auto& field : sent.fields()) plan.columns.push_back({.name = field->name()});
  const Connector* reader = FindStore(location, Role::kReading);
  if (reader == nullptr) {
    ARROW_ASSIGN_OR_RAISE(reader, FindFormat(writer.name, Role::kReading));
    ARROW_RETURN_NOT_OK(plan.options.Set(kFrom, writer.name));
  }
  ARROW_RETURN_NOT_OK(PassOptionsOn(writer, *reader, options, plan.options));

  if (Takes(writer, writing::kOutSheet)) {
    ARROW_RETURN_NOT_OK(PlanWorkbook(options, plan));
  } else if (Takes(writer, csv::kOutDelimiter)) {
    ARROW_RETURN_NOT_OK(PlanDelimited(location, options, plan));
  } else if (writer.name == es::kConnectorName) {
    ARROW_RETURN_NOT_OK(PlanIndex(sent, options, plan));
  } else if (plan.is_wide && !writer.schemes.empty() && sent.GetFieldIndex("timestamp") >= 0 &&
             !options.Has(wide::kOutFamily)) {
    ARROW_RETURN_NOT_OK(plan.options.Set(hbase::kAllVersions, "true"));
  }
  return plan;
}

Result<std::vector<std::vector<Options>>> SheetsOfTables(const std::string& location,
                                                         const Connector& writer,
                                                         std::span<const Options> read_options,
                                                         std::span<const int64_t> rows,
                                                         Context& copy) {
  const Options& options = copy.options();
  ARROW_ASSIGN_OR_RAISE(const auto context, Context::Make(read_options.front(), {}));
  const MountScope mounts(context->progress(), MountsOf(copy));
  ARROW_ASSIGN_OR_RAISE(const auto file, InputFile::Make(location, *context));
  ARROW_ASSIGN_OR_RAISE(const auto workbook, Workbook::Open(*file, *context));
  const bool is_xls = writer.name == writing::kXlsLimits.format;
  const int64_t capacity = (is_xls ? writing::kXlsLimits.rows : kSheetRows) -
                           StartCell(options).row + (options.Flag(kOutHeader) ? 0 : 1);
  std::vector<std::vector<Options>> tables(rows.size());
  auto sheet = workbook->sheets().begin();
  for (size_t table = 0; table < rows.size(); ++table) {
    int64_t left = rows[table];
    do {
      if (sheet == workbook->sheets().end()) return DataError("the workbook lacks a sheet");
      Options& own = tables[table].emplace_back(read_options[table]);
      ARROW_RETURN_NOT_OK(own.Set(kAllSheets, "false"));
      ARROW_RETURN_NOT_OK(own.Set(kSheet, sheet++->name));
      left -= std::max<int64_t>(capacity, 1);
    } while (left > 0);
  }
  return tables;
}

}  // namespace rowferry::proof
