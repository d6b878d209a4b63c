#include "workbook/cell_lines.h"

#include <arrow/io/interfaces.h>

#include <algorithm>

#include "core/common_options.h"
#include "core/text.h"
#include "core/values/format.h"
#include "workbook/address.h"
#include "workbook/cell_text.h"
#include "workbook/workbook.h"

namespace rowferry {
namespace {

constexpr size_t kFlushBytes = size_t{256} << 10;

std::string_view TypeOf(CellKind kind) {
  if (kNumberKinds.Has(kind)) return "number";
  if (kDateKinds.Has(kind)) return "datetime";
  if (kind == CellKind::kBool) return "bool";
  if (kind == CellKind::kTime) return "time";
  if (kind == CellKind::kDuration) return "duration";
  if (kind == CellKind::kError) return "error";
  return kind == CellKind::kUncalculated ? "empty" : "text";
}

class LineWriter {
 public:
  LineWriter(const SharedStrings& strings, arrow::io::OutputStream& out)
      : strings_(strings), out_(out) {}

  Status Write(const std::string& sheet, const CellBlock& block) {
    std::string start = R"({"sheet":)";
    AppendJsonString(sheet, start);
    for (size_t row = 0; row < block.rows.size(); ++row) {
      for (const CellColumn& column : block.columns) {
        if (column.kind[row] == CellKind::kEmpty) continue;
        fmt::format_to(std::back_inserter(lines_), R"({},"address":"{}","type":"{}","value":)",
                       start, CellAddress{block.rows[row], column.position}.ToString(),
                       TypeOf(column.kind[row]));
        AppendValue(column[row], block);
        lines_ += "}\n";
        if (lines_.size() >= kFlushBytes) ARROW_RETURN_NOT_OK(Flush());
      }
    }
    return Flush();
  }

 private:
  void AppendValue(Cell cell, const CellBlock& block) {
    if (cell.kind == CellKind::kUncalculated) {
      lines_ += "null";
    } else if (cell.kind == CellKind::kDuration) {
      AppendDouble(static_cast<double>(MicrosOfDays(cell.number())) / 1e6, lines_);
    } else if (kNumberKinds.Has(cell.kind) || cell.kind == CellKind::kBool) {
      AppendCellText(cell, block, strings_, lines_);
    } else {
      if (cell.kind == CellKind::kDate) cell.kind = CellKind::kDateTime;
      text_.clear();
      AppendCellText(cell, block, strings_, text_);
      AppendJsonString(text_, lines_);
    }
  }

  Status Flush() {
    ARROW_RETURN_NOT_OK(strings_.status());
    ARROW_RETURN_NOT_OK(out_.Write(lines_));
    lines_.clear();
    return Status::OK();
  }

  StringLookup strings_;
  arrow::io::OutputStream& out_;
  std::string lines_;
  std::string text_;
};

Status WriteSheet(Workbook& workbook, size_t sheet, arrow::io::OutputStream& out) {
  ARROW_ASSIGN_OR_RAISE(const auto reader, workbook.ReadSheet(sheet, {}));
  ARROW_ASSIGN_OR_RAISE(const auto strings, workbook.Strings());
  LineWriter writer(*strings, out);
  while (true) {
    ARROW_ASSIGN_OR_RAISE(const std::optional<CellBlock> block, reader->Next());
    if (!block) return Status::OK();
    ARROW_RETURN_NOT_OK(strings->CheckCodes(*block));
    ARROW_RETURN_NOT_OK(writer.Write(workbook.sheets()[sheet].name, *block));
  }
}

Status CheckOptions(const Options& options) {
  OptionList taken = CellLineOptions();
  taken.insert(taken.end(), {&kThreads, &kMemory, &kTempDir, &kTimezone});
  for (const std::string& name : options.GivenNames()) {
    if (!std::ranges::contains(taken, name, &Option::name)) {
      return UsageError("--{} has no meaning for a list of cells", name);
    }
  }
  return Status::OK();
}

}  // namespace

const OptionList& CellLineOptions() {
  static const OptionList options{&kSheet, &kMaxPartSize};
  return options;
}

Status WriteCellLines(const std::string& location, arrow::io::OutputStream& out, Context& context) {
  ARROW_RETURN_NOT_OK(CheckOptions(context.options()));
  ARROW_ASSIGN_OR_RAISE(const InputFiles files, ListInputFiles(location, context));
  if (files.size() > 1) {
    return UsageError("cells takes one workbook, and these are {}", files.size())
        .At({.location = location});
  }
  Place place{.location = files.front()->path()};
  ARROW_ASSIGN_OR_RAISE(const auto workbook, Workbook::Open(*files.front(), context));
  size_t first = 0;
  size_t end = workbook->sheets().size();
  if (context.options().Has(kSheet)) {
    ARROW_ASSIGN_OR_RAISE(first, At(place, workbook->FindSheet(context.options().Text(kSheet))));
    end = first + 1;
  }
  for (size_t sheet = first; sheet < end; ++sheet) {
    place.sheet = workbook->sheets()[sheet].name;
    ARROW_RETURN_NOT_OK(At(place, WriteSheet(*workbook, sheet, out)));
  }
  return Status::OK();
}

}  // namespace rowferry
