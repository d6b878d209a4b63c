#include "connectors/workbook/workbook_source.h"

#include <nlohmann/json.hpp>

#include "connectors/workbook/plan_builder.h"
#include "connectors/workbook/sheet_split.h"
#include "workbook/table/sheet_choice.h"

namespace rowferry {
namespace {

/// What planning learned of one file.
struct SurveyedFile {
  std::optional<SheetSplit> split;  ///< Nothing if the workbook has no data.
  SheetSurvey survey;
  SheetLeftovers leftovers;
  std::vector<SheetInfo> sheets;
};

class WorkbookSource final : public Source {
 public:
  WorkbookSource(SourceArguments arguments, TableOptions options, Context& context)
      : arguments_(std::move(arguments)), options_(std::move(options)), context_(context) {}

  Result<Plan> MakePlan() override {
    const size_t files = arguments_.files.size();
    context_.progress().work_total += 2 * ProgressMeter::kWhole * static_cast<int64_t>(files);
    PlanBuilder plan(arguments_, options_, context_);
    // Each file that is being surveyed holds some chunks whatever the budget says.
    constexpr int64_t kSurveyBytes = 8 << 20;
    const size_t window = context_.TasksInFlight(kSurveyBytes, context_.memory().source_share());
    TaskQueue<Result<SurveyedFile>> surveys(context_.pool());
    for (size_t next = 0; next < files || !surveys.empty();) {
      for (; next < files && surveys.size() < window; ++next) {
        surveys.Push([this, next] {
          return At({.location = arguments_.files[next]->path()}, Survey(next));
        });
      }
      ARROW_ASSIGN_OR_RAISE(SurveyedFile file, surveys.Pop());
      if (files == 1) sheets_ = std::move(file.sheets);
      if (!file.split) continue;
      read_sheet_ = file.split->sheet_name;
      plan.Add(*std::move(file.split), file.survey);
      leftovers_.push_back(std::move(file.leftovers));
    }
    return plan.Finish();
  }

  Result<std::unique_ptr<SplitReader>> Read(const Plan& plan, size_t index) override {
    ARROW_ASSIGN_OR_RAISE(SheetSplit split, SheetSplit::Deserialize(plan.splits[index]));
    const Place place{.location = split.path, .sheet = split.sheet_name};
    if (split.file >= arguments_.files.size() ||
        arguments_.files[split.file]->path() != split.path) {
      return DataError("the source's files have changed since the run began").At(place);
    }
    SheetLeftovers leftovers = TakeLeftovers(index);
    if (!leftovers.rows) ARROW_RETURN_NOT_OK(At(place, Reopen(split, leftovers)));
    BlockConverter converter{.schema = plan.schema,
                             .origin = {.table = place, .sheet_columns = split.sheet_columns},
                             .file = arguments_.files[split.file],
                             .strings = leftovers.strings,
                             .date_system = leftovers.date_system,
                             .error_cells = options_.error_cells,
                             .allow_codes = arguments_.request.allow_codes,
                             .context = context_};
    return At(place, ReadSheetSplit(std::move(split), std::move(leftovers), std::move(converter),
                                    options_));
  }

  Status Describe(nlohmann::ordered_json& facts) override {
    if (arguments_.files.size() > 1) {
      facts["files"] = arguments_.files.size();
      return Status::OK();
    }
    if (!leftovers_.empty()) facts["sheet"] = read_sheet_;
    facts["sheets"] = nlohmann::ordered_json::array();
    for (const SheetInfo& sheet : sheets_) {
      facts["sheets"].push_back({{"name", sheet.name}, {"hidden", sheet.hidden}});
    }
    return Status::OK();
  }

 private:
  Result<SurveyedFile> Survey(size_t index) {
    InputFile& input = *arguments_.files[index];
    const bool is_alone = arguments_.files.size() == 1;
    ProgressMeter meter(context_.progress());
    ARROW_ASSIGN_OR_RAISE(auto workbook, Workbook::Open(input, context_));
    SurveyedFile file{.sheets = workbook->sheets()};
    ARROW_ASSIGN_OR_RAISE(const auto sheet,
                          ChooseSheet(*workbook, input.path(), options_, context_));
    Place place{.location = input.path()};
    if (sheet) {
      place.sheet = file.sheets[*sheet].name;
      // Of many files, those that are kept must leave room for the strings of the later ones.
      const int64_t ceiling = context_.memory().source_share() / 8 * (is_alone ? 7 : 4);
      const SurveyRequest request{options_, arguments_.request, place, ceiling,
                                  [&meter](double part) { meter.Reach(part); }};
      ARROW_ASSIGN_OR_RAISE(file.survey, SurveySheet(*workbook, *sheet, request, context_));
    }
    meter.Reach(1);
    if (file.survey.names.empty()) {
      context_.Tally(Severity::kWarning, "workbooks in which there is no data to read", place);
      return file;
    }
    file.split = {.path = input.path(), .file = index, .sheet = *sheet, .sheet_name = place.sheet};
    file.leftovers.rows = std::move(file.survey.kept);
    if (file.leftovers.rows) {
      ARROW_RETURN_NOT_OK(NoteTraits(*workbook, file.leftovers));
    } else if (is_alone) {
      file.leftovers.workbook = std::move(workbook);
    }
    return file;
  }

  static Status NoteTraits(Workbook& workbook, SheetLeftovers& leftovers) {
    leftovers.date_system = workbook.date_system();
    return workbook.Strings().Value(&leftovers.strings);
  }

  SheetLeftovers TakeLeftovers(size_t index) {
    const std::scoped_lock lock(mutex_);
    return index < leftovers_.size() ? std::move(leftovers_[index]) : SheetLeftovers();
  }

  Status Reopen(const SheetSplit& split, SheetLeftovers& leftovers) {
    if (!leftovers.workbook) {
      ARROW_ASSIGN_OR_RAISE(leftovers.workbook,
                            Workbook::Open(*arguments_.files[split.file], context_));
    }
    const std::vector<SheetInfo>& sheets = leftovers.workbook->sheets();
    if (split.sheet >= sheets.size() || sheets[split.sheet].name != split.sheet_name) {
      return DataError("the workbook has changed since the run began");
    }
    return NoteTraits(*leftovers.workbook, leftovers);
  }

  SourceArguments arguments_;
  TableOptions options_;
  Context& context_;
  std::vector<SheetInfo> sheets_;  ///< Of a lone workbook.
  std::string read_sheet_;
  std::mutex mutex_;
  std::vector<SheetLeftovers> leftovers_;  ///< By split.
};

}  // namespace

Result<std::unique_ptr<Source>> MakeWorkbookSource(SourceArguments arguments, Context& context) {
  ARROW_ASSIGN_OR_RAISE(TableOptions options, TableOptions::From(context.options()));
  return std::make_unique<WorkbookSource>(std::move(arguments), std::move(options), context);
}

}  // namespace rowferry
