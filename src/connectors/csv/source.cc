#include <arrow/type.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "connectors/csv/csv.h"
#include "connectors/csv/options.h"
#include "connectors/csv/rows.h"
#include "core/columns.h"
#include "core/text.h"

namespace rowferry::csv {
namespace {

constexpr std::string_view kRemedy =
    "pass --null-value to read it as null, --date-order or --decimal-mark to say how it is "
    "written, another --type, or --rejects FILE to set the row aside";

Notation GivenNotation(const Options& options) {
  Notation notation;
  if (options.Has(kDecimalMark)) {
    notation.decimal_mark = ToLower(options.Text(kDecimalMark)) == "comma" ? ',' : '.';
  }
  if (options.Has(kDateOrder)) {
    notation.date_order =
        ToLower(options.Text(kDateOrder)) == "dmy" ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
  }
  return notation;
}

// What all columns that tell agree on, or else the value for "unknown".
template <typename T>
T Consensus(std::span<const ColumnEvidence> columns, T (ColumnEvidence::*tell)() const) {
  T agreed{};
  for (const ColumnEvidence& column : columns) {
    const T told = (column.*tell)();
    if (told == T{}) continue;
    if (agreed != T{} && agreed != told) return T{};
    agreed = told;
  }
  return agreed;
}

template <typename T>
T FirstKnown(T given, T own, T shared) {
  if (given != T{}) return given;
  return own != T{} ? own : shared;
}

class CsvSource final : public Source {
 public:
  CsvSource(SourceArguments arguments, Context& context)
      : arguments_(std::move(arguments)),
        context_(context),
        given_(GivenNotation(context.options())),
        files_(arguments_.files.size()),
        pipes_(files_.size()) {}

  Result<Plan> MakePlan() override {
    ARROW_RETURN_NOT_OK(ForEachFile([this](size_t i) { return FindLayout(i); }));
    ARROW_ASSIGN_OR_RAISE(const JoinedColumns columns, JoinColumns());
    Plan plan;
    std::vector<ColumnEvidence> evidence(columns.needed.size());
    if (columns.needs_types()) {
      ARROW_ASSIGN_OR_RAISE(plan.rows, SurveyFiles(evidence));
    }
    // A column whose dates do not tell their order follows the other columns.
    const DateOrder shared = Consensus(evidence, &ColumnEvidence::OrderOfDates);
    const auto order_of = [&](int target) {
      if (given_.date_order == DateOrder::kUnknown && evidence[target].has_both_orders()) {
        return DateOrder::kUnknown;
      }
      return FirstKnown(given_.date_order, evidence[target].OrderOfDates(), shared);
    };
    plan.schema = columns.Schema([&](int column) {
      const int target = columns.in_plan[column];
      return evidence[target].Decide(columns.fields[column]->name(), order_of(target), context_);
    });
    for (FilePlan& file : files_) {
      for (size_t i = 0; i < file.targets.size(); ++i) {
        if (file.targets[i] >= 0) file.notations[i].date_order = order_of(file.targets[i]);
      }
      plan.splits.push_back(file.Serialize());
    }
    return plan;
  }

  Result<std::unique_ptr<SplitReader>> Read(const Plan& plan, size_t split) override {
    ARROW_ASSIGN_OR_RAISE(FilePlan file,
                          FilePlan::Deserialize(plan.splits[split], plan.schema->num_fields()));
    ARROW_ASSIGN_OR_RAISE(auto input, FileOfSplit(arguments_.files, split, file.path, context_));
    std::unique_ptr<BlockReader> reader =
        split < pipes_.size() ? std::move(pipes_[split]) : nullptr;
    if (!reader) {
      ARROW_ASSIGN_OR_RAISE(reader, Open(*input));
    }
    ARROW_RETURN_NOT_OK(reader->SkipToLine(file.layout.first_line));
    auto columns = FileColumns::Make(std::move(input), plan.schema, arguments_.request, kRemedy);
    for (size_t i = 0; i < file.targets.size(); ++i) {
      if (file.targets[i] >= 0) columns.notations[file.targets[i]] = file.notations[i];
    }
    return MakeTextReader(std::move(reader), MakeDecoder(std::move(file), *plan.schema, context_),
                          std::move(columns), plan.splits.size(), context_);
  }

  Status Describe(nlohmann::ordered_json& facts) override {
    facts["delimiter"] = std::string(1, files_.front().layout.dialect.delimiter);
    return Status::OK();
  }

 private:
  Result<std::unique_ptr<BlockReader>> Open(InputFile& file) {
    return BlockReader::Open(file, context_.options().Text(kEncoding), context_);
  }

  Status ForEachFile(const std::function<Status(size_t)>& work) {
    return ParallelFor(context_.pool(), files_.size(), [&](size_t i) {
      return At({.location = arguments_.files[i]->path()}, work(i));
    });
  }

  // Whether the request gives every column a type, whatever the header turns out to be.
  [[nodiscard]] bool DeclaresAll() const {
    return std::ranges::contains(arguments_.request.types, "*", &ScanRequest::DeclaredType::column);
  }

  Status FindLayout(size_t index) {
    InputFile& input = *arguments_.files[index];
    if (!DeclaresAll()) ARROW_RETURN_NOT_OK(SpoolIfPipe(input));
    ARROW_ASSIGN_OR_RAISE(auto reader, Open(input));
    files_[index].path = input.path();
    ARROW_ASSIGN_OR_RAISE(files_[index].layout, Layout::Find(*reader, input.extension(), context_));
    if (files_[index].layout.names.empty()) files_[index].layout.first_line = kNoLine;
    if (input.is_pipe() && DeclaresAll()) pipes_[index] = std::move(reader);
    return Status::OK();
  }

  Result<JoinedColumns> JoinColumns() {
    ColumnUnion names;
    for (FilePlan& file : files_) file.targets = names.Add(file.layout.names);
    if (names.names().empty()) {
      return DataError("there is no table in the file: it is empty")
          .At({.location = files_.front().path});
    }
    ARROW_ASSIGN_OR_RAISE(JoinedColumns columns,
                          JoinedColumns::Make(names.names(), arguments_, context_));
    for (FilePlan& file : files_) {
      for (int& target : file.targets) target = columns.in_plan[target];
      file.notations.assign(file.targets.size(), given_);
      if (!file.targets.empty() && file.targets.size() < names.names().size()) {
        context_.Tally(Severity::kWarning, "files that lack some columns, which are null there",
                       {.location = file.path});
      }
    }
    return columns;
  }

  // Returns the number of rows.
  Result<int64_t> SurveyFiles(std::span<ColumnEvidence> evidence) {
    std::vector<Survey> surveys(files_.size());
    ARROW_RETURN_NOT_OK(ForEachFile([&](size_t i) -> Status {
      ARROW_ASSIGN_OR_RAISE(const auto reader, Open(*arguments_.files[i]));
      ARROW_RETURN_NOT_OK(reader->SkipToLine(files_[i].layout.first_line));
      return SurveyRows(*reader, files_[i], files_.size(), context_).Value(&surveys[i]);
    }));
    int64_t rows = 0;
    for (size_t i = 0; i < files_.size(); ++i) {
      SettleNumbers(files_[i], surveys[i].columns);
      for (size_t column = 0; column < files_[i].targets.size(); ++column) {
        const int target = files_[i].targets[column];
        if (target >= 0) evidence[target].Merge(surveys[i].columns[column]);
      }
      rows += surveys[i].rows;
      context_.progress().work_total += surveys[i].bytes;
    }
    return rows;
  }

  // A column whose numbers do not tell their decimal mark follows the others of its file.
  void SettleNumbers(FilePlan& file, std::span<ColumnEvidence> columns) {
    const char shared = Consensus(columns, &ColumnEvidence::DecimalMark);
    for (size_t i = 0; i < columns.size(); ++i) {
      const char mark = FirstKnown(given_.decimal_mark, columns[i].DecimalMark(), shared);
      const char needed = columns[i].SettleNumbers(mark);
      if (given_.decimal_mark != '\0') continue;
      file.notations[i].decimal_mark = needed;
      if (needed == ',') {
        context_.Say(Severity::kNote,
                     "numbers are read with a decimal comma; --decimal-mark point prevents that");
      }
    }
  }

  /// The first line of a file that has no table.
  static constexpr int64_t kNoLine = std::numeric_limits<int64_t>::max();

  SourceArguments arguments_;
  Context& context_;
  Notation given_;
  std::vector<FilePlan> files_;
  /// Of a pipe that is read only once: the reader that found its header.
  std::vector<std::unique_ptr<BlockReader>> pipes_;
};

}  // namespace

Result<std::unique_ptr<Source>> MakeSource(SourceArguments arguments, Context& context) {
  return std::make_unique<CsvSource>(std::move(arguments), context);
}

}  // namespace rowferry::csv
