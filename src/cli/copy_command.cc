#include <unistd.h>

#include <algorithm>

#include "cli/command.h"
#include "core/common_options.h"
#include "core/text.h"
#include "engine/copy.h"
#include "engine/open.h"
#include "engine/registry.h"
#include "proof/options.h"

namespace rowferry::cli {
namespace {

std::string ClosingLine(const CopyReport& report, const std::string& destination,
                        const Options& options, const std::string& elapsed) {
  std::string line =
      fmt::format("wrote {} to {} in {}", Counted(report.rows_written, "row"),
                  destination == "-" ? "standard output" : WithoutSecrets(destination), elapsed);
  if (report.rows_rejected > 0) {
    line += fmt::format("; rejected {} to {}", Counted(report.rows_rejected, "row"),
                        WithoutSecrets(options.Text(kRejects)));
  } else if (options.Has(kRejects)) {
    line += "; rejected none";
  }
  return line;
}

Status RunCopy(const Call& call, Console& console) {
  if (call.locations.size() < 2) {
    return WrongOperands(CopyCommand(), "copy needs a source and a destination");
  }
  const auto sources = std::span(call.locations).first(call.locations.size() - 1);
  const std::string& destination = call.locations.back();
  ARROW_ASSIGN_OR_RAISE(const auto context, MakeContext(call.settings, console.observer()));

  // A bar would garble rows that go to the terminal.
  if (destination != "-" || isatty(STDOUT_FILENO) == 0) console.ShowProgress();
  CopyReport report;
  const Status status = Copy(sources, destination, *context, report);
  console.HideProgress();
  console.set_aftermath(report.aftermath);
  ARROW_RETURN_NOT_OK(status);

  // Even a quiet run must not hide that rows were left out.
  if (!console.quiet() || report.rows_rejected > 0) {
    console.Say(ClosingLine(report, destination, context->options(), console.Elapsed()));
  }
  return Status::OK();
}

}  // namespace

const Command& CopyCommand() {
  static const Command kCommand{
      .name = "copy",
      .operands = "SOURCE... DESTINATION",
      .summary = "Copy a table from one place or format to another",
      .details =
          "Several sources are joined by column name. A source's format comes from its content and "
          "a destination's from its extension. A file appears only when it is complete.",
      .examples = {"orders.xlsx orders.parquet",
                   "orders.xlsx big.csv --sheet Orders --where \"amount > 500\"",
                   "'reports/*.xlsx' all.parquet --rejects bad.jsonl",
                   "orders.parquet - --to jsonl --columns order_id,amount"},
      .takes =
          [](const Option& option) {
            return &option != &kReport && !std::ranges::contains(DiffOptions(), &option);
          },
      .run = RunCopy};
  return kCommand;
}

}  // namespace rowferry::cli
