#include "connectors/workbook/sources.h"

#include <arrow/type.h>

#include <algorithm>

#include "connectors/workbook/plan_builder.h"
#include "connectors/workbook/sheet_cells.h"
#include "contract/export_records.h"
#include "core/text.h"
#include "table/remarks.h"
#include "types/columns.h"
#include "workbook/calculation/calculating_workbook.h"
#include "workbook/table/block_cache.h"
#include "workbook/table/ordered_rows.h"
#include "workbook/table/sheet_choice.h"

namespace rowferry {
namespace {

// Inferring one file holds a few chunks in memory, whatever the budget says.
constexpr int64_t kInferenceBytes = 8 << 20;
// The list of files and the plan take about this much for each file.
constexpr int64_t kPlanBytesPerFile = 2 << 10;

Status NoteTraits(Workbook& workbook, SheetCache& cached) {
  cached.date_system = workbook.date_system();
  return workbook.Strings().Value(&cached.strings);
}

std::shared_ptr<const std::vector<Notation>> WithResolved(std::vector<Notation> notations,
                                                          std::span<const std::string> resolved) {
  for (size_t i = 0; i < std::min(notations.size(), resolved.size()); ++i) {
    WireReader in(resolved[i]);
    if (!resolved[i].empty()) csv::ReadResolved(in, notations[i]);
  }
  return std::make_shared<std::vector<Notation>>(std::move(notations));
}

Result<std::string> ExportsOf(Workbook& workbook) {
  ARROW_ASSIGN_OR_RAISE(const auto properties, workbook.Properties());
  std::vector<ExportRecords::Property> named;
  named.reserve(properties.size());
  for (const auto& [name, value] : properties) named.emplace_back(name, value);
  ExportRecords records;
  records.AddProperties(named);
  return records.ToText();
}

/// Gives a later sheet's columns the names that the first sheet has at the same positions.
void TakeNames(const InferredSheet& first, InferredSheet& later) {
  for (int64_t column = 0; column < std::ssize(later.names); ++column) {
    const int64_t there = later.first_column + column - first.first_column;
    if (there >= 0 && there < std::ssize(first.names)) later.names[column] = first.names[there];
  }
  later.names = NameColumns(later.names, later.first_column);
}

/// Keeps the workbook that a split has finished with for the next sheet of its file, which would
/// otherwise decode all shared strings again. Any thread may use it.
class SpareWorkbook : public std::enable_shared_from_this<SpareWorkbook> {
 public:
  /// The result becomes the spare one when it is let go.
  std::shared_ptr<Workbook> Lend(std::unique_ptr<Workbook> workbook, size_t file) {
    if (workbook->sheets().size() == 1) return workbook;
    return {workbook.release(), [self = shared_from_this(), file](Workbook* returned) {
              const std::scoped_lock lock(self->mutex_);
              self->workbook_.reset(returned);
              self->file_ = file;
            }};
  }

  /// Returns null unless the spare workbook is of this file. There is none afterwards.
  std::unique_ptr<Workbook> Take(size_t file) {
    const std::scoped_lock lock(mutex_);
    if (file != file_) workbook_.reset();
    return std::move(workbook_);
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<Workbook> workbook_;
  size_t file_ = 0;
};

class WorkbookSource final : public Source {
 public:
  WorkbookSource(SourceArguments arguments, TableOptions options, SheetChooser chooser,
                 Context& context)
      : arguments_(std::move(arguments)),
        options_(std::move(options)),
        chooser_(std::move(chooser)),
        skips_bad_files_(options_.table.skips_bad_files),
        keeps_rows_(!arguments_.has_workers),
        context_(context) {}

  Result<Plan> MakePlan() override {
    Result<Plan> plan = Join();
    remarks_.SayAll(context_);
    return plan;
  }

  Result<std::unique_ptr<SplitReader>> Read(const Plan& plan, size_t index) override {
    ARROW_ASSIGN_OR_RAISE(SheetSplit split, SheetSplit::Deserialize(plan.splits[index].detail));
    const Place place{.location = split.path, .sheet = split.sheet_name};
    const InputFiles& files = arguments_.files;
    // A worker in another process has only the file of its split.
    if (split.file >= files.size() || files[split.file]->path() != split.path) {
      split.file = std::ranges::find(files, split.path, &InputFile::path) - files.begin();
    }
    if (split.file == files.size()) {
      return DataError("the source's files have changed since the run began").At(place);
    }
    SheetCache cached = TakeCache(split.ordinal);
    if (!cached.rows) ARROW_RETURN_NOT_OK(At(place, Reopen(split, cached)));
    ARROW_ASSIGN_OR_RAISE(auto notations, NotationsOf(*plan.schema));
    if (!split.notations.empty()) notations = WithResolved(*notations, split.notations);
    BlockConverter converter{.schema = plan.schema,
                             .origin = {.table = place, .sheet_columns = split.sheet_columns},
                             .notations = std::move(notations),
                             .file = arguments_.files[split.file],
                             .strings = cached.strings,
                             .date_system = cached.date_system,
                             .error_cells = options_.error_cells,
                             .allow_codes = arguments_.request.allow_codes,
                             .context = context_};
    return At(place,
              ReadSheetSplit(std::move(split), std::move(cached), std::move(converter), options_));
  }

  Status Describe(nlohmann::ordered_json& facts) override {
    return DescribeWorkbooks(arguments_.files, facts, context_);
  }

  Result<std::string> InferForLeader() override {
    keeps_rows_ = false;
    WireWriter out;
    out.Integer(std::ssize(arguments_.files));
    ARROW_RETURN_NOT_OK(InferHere([&out](InferredFile& file) { file.Write(out); }));
    remarks_.Write(out);
    return out.Finish();
  }

 private:
  using Taker = std::function<void(InferredFile&)>;

  Status InferHere(const Taker& take) {
    const size_t files = arguments_.files.size();
    context_.progress().work_total += 2 * ProgressMeter::kWhole * static_cast<int64_t>(files);
    const size_t window = context_.TasksInFlight(kInferenceBytes, context_.memory().source_share());
    TaskQueue<Result<InferredFile>> inferences(context_.pool());
    for (size_t next = 0, done = 0; done < files; ++done) {
      for (; next < files && inferences.size() < window; ++next) {
        inferences.Push([this, next] { return InferFile(next); });
      }
      Result<InferredFile> file =
          At({.location = arguments_.files[done]->path()}, inferences.Pop());
      ARROW_RETURN_NOT_OK(context_.CheckCancelled());
      if (!file.ok()) file = InferredFile{.faults = {Error::From(file.status())}};
      take(*file);
    }
    return Status::OK();
  }

  Status InferElsewhere(const Taker& take) {
    ARROW_ASSIGN_OR_RAISE(const auto inferences, arguments_.remote_inference(arguments_.files));
    Status mismatch = UsageError("the surveys do not cover each file once, in order");
    size_t done = 0;
    for (const std::string& inferred : inferences) {
      WireReader in(inferred);
      for (size_t count = in.Count(); count > 0; --count, ++done) {
        ARROW_ASSIGN_OR_RAISE(InferredFile file, InferredFile::Read(in));
        if (done == arguments_.files.size()) return mismatch;
        for (NamedInference& sheet : file.sheets) {
          if (sheet.split.path != arguments_.files[done]->path()) return mismatch;
          sheet.split.file = done;
        }
        take(file);
      }
      remarks_.Read(in);
      ARROW_RETURN_NOT_OK(in.Finish());
    }
    return done == arguments_.files.size() ? Status::OK() : mismatch;
  }

  Result<Plan> Join() {
    PlanBuilder plan(arguments_, options_, remarks_, context_);
    std::vector<Error> faults;
    ExportRecords exports;
    const Taker take = [&](InferredFile& file) {
      exports.Add(file.exports);
      std::ranges::move(file.faults, std::back_inserter(faults));
      for (NamedInference& sheet : file.sheets) {
        sheet.split.ordinal = cached_.size();
        plan.Add(std::move(sheet.split), sheet.inferred, std::move(sheet.cells));
        cached_.push_back(std::move(sheet.cached));
      }
    };
    ARROW_RETURN_NOT_OK(arguments_.remote_inference ? InferElsewhere(take) : InferHere(take));
    ARROW_ASSIGN_OR_RAISE(std::vector<Error> mismatched, plan.RemoveMismatchedFiles());
    // `inspect` only warns of unlike sheets, because it is how a user learns that they differ.
    if (arguments_.request.schema_only && !arguments_.request.pinned &&
        arguments_.files.size() == 1) {
      for (const Error& deviant : std::exchange(mismatched, {})) {
        remarks_.Add(Severity::kWarning, deviant.place,
                     deviant.cause +
                         ", so the columns and rows that are shown leave it out, and a copy would "
                         "refuse it");
      }
    }
    std::ranges::move(mismatched, std::back_inserter(faults));
    ARROW_RETURN_NOT_OK(table::ReportBadFiles(faults, plan.empty(), "workbooks or sheets",
                                              options_.table, context_));
    // A job configured for a replaced tool reads an empty workbook as no rows, as that tool did.
    if (plan.empty() && !arguments_.request.destination.is_caller() &&
        !context_.options().HasImplied()) {
      return NothingToCopy();
    }
    ARROW_ASSIGN_OR_RAISE(Plan finished, plan.Finish(!exports.records().empty()));
    finished.schema = exports.Attach(finished.schema);
    return finished;
  }

  [[nodiscard]] Error NothingToCopy() const {
    const std::string& path = arguments_.files.front()->path();
    if (chooser_.filters_workbooks()) return DataError("no workbook with data matches --property");
    if (arguments_.files.size() > 1)
      return DataError("there is no table to read: all workbooks are empty");
    const bool is_chosen = !options_.area.is_default || chooser_.names_sheets();
    return DataError("there is no table to read: {}",
                     is_chosen ? "the chosen cells are empty" : "the workbook is empty")
        .At({.location = path});
  }

  Result<InferredFile> InferFile(size_t index) {
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
    const Place place{.location = arguments_.files[index]->path()};
    ARROW_ASSIGN_OR_RAISE(auto workbook, OpenWorkbook(*arguments_.files[index], context_));
    InferredFile file;
    ARROW_ASSIGN_OR_RAISE(const bool is_wanted, chooser_.Wants(*workbook));
    if (!is_wanted) {
      remarks_.Add(Severity::kNote, place, "left out, because it does not match --property");
      return file;
    }
    // Only wide tables recognise their own exports.
    if (arguments_.request.destination.Has(Ability::kWideRows)) {
      ARROW_ASSIGN_OR_RAISE(file.exports, ExportsOf(*workbook));
    }
    ARROW_ASSIGN_OR_RAISE(const auto areas,
                          chooser_.Areas(*workbook, options_, place, remarks_, context_));
    for (const TableArea& area : areas) {
      Result<NamedInference> sheet = InferArea(*workbook, index, area, areas.size());
      if (!sheet.ok()) {
        file.faults.push_back(Error::From(sheet.status()));
      } else if (!sheet->inferred.names.empty()) {
        if (!file.sheets.empty() && chooser_.shares_first_header()) {
          TakeNames(file.sheets.front().inferred, sheet->inferred);
        }
        file.sheets.push_back(*std::move(sheet));
      }
    }
    if (file.sheets.empty() && file.faults.empty()) {
      Place empty = place;
      if (areas.size() == 1) empty.sheet = workbook->sheets()[areas.front().sheet].name;
      remarks_.Add(Severity::kWarning, empty, "there is no data to read");
    }
    // The open workbook is cached, so that its shared strings are not decoded twice.
    const auto unkept =
        std::ranges::find_if(file.sheets, [](const auto& sheet) { return !sheet.cached.rows; });
    if (arguments_.files.size() == 1 && unkept != file.sheets.end()) {
      unkept->cached.workbook = spare_->Lend(std::move(workbook), index);
    }
    return file;
  }

  Result<NamedInference> InferArea(Workbook& workbook, size_t file, const TableArea& area,
                                   size_t sheets) {
    const Place place{arguments_.files[file]->path(), workbook.sheets()[area.sheet].name};
    ProgressMeter meter(context_.progress(), sheets);
    // With several files, cached rows must leave room for the shared strings of later files.
    int64_t eighths = arguments_.files.size() == 1 ? 7 : 4;
    if (!keeps_rows_) eighths = 0;
    TableOptions options = options_;
    options.place = place;
    const Shaping* shaping = arguments_.request.shaping.get();
    const bool reads_cells = shaping != nullptr && !shaping->cells.empty();
    BlockCache cache(workbook, area.sheet,
                     {.hidden_rows = options.skips_hidden_rows, .untyped_text = true},
                     context_.memory());
    if (reads_cells || options.table.skips_totals || options.table.stops_at_blank_row)
      options.cache = &cache;
    const InferenceRequest request{
        .options = options,
        .scan = arguments_.request,
        .area = area,
        .place = place,
        .remarks = remarks_,
        .reads_to_end = skips_bad_files_,
        .keeping_ceiling = (context_.memory().source_share() / 8 * eighths) -
                           (kPlanBytesPerFile * std::ssize(arguments_.files)),
        .on_progress = [&meter](double part) { meter.Reach(part); }};
    NamedInference sheet;
    Result<InferredSheet> inferred = InferSheet(workbook, request, context_);
    if (FailedForLateCells(inferred.status())) {
      options.sorts_cells = true;
      inferred = InferSheet(workbook, request, context_);
    }
    ARROW_ASSIGN_OR_RAISE(sheet.inferred, std::move(inferred));
    if (reads_cells && !sheet.inferred.names.empty()) {
      ARROW_ASSIGN_OR_RAISE(sheet.cells, ReadFixedCells(workbook, area.sheet, shaping->cells,
                                                        options, place, context_));
    }
    sheet.split = {.path = place.location,
                   .file = file,
                   .sheet = area.sheet,
                   .sheet_name = place.sheet,
                   .range = sheet.inferred.range,
                   .has_header = sheet.inferred.has_header,
                   .header = std::move(sheet.inferred.header),
                   .totals = std::move(sheet.inferred.totals),
                   .is_reviewed = sheet.inferred.rows.has_value(),
                   .sorts_cells = options.sorts_cells,
                   .sources_of_added = sheet.inferred.sources_of_added,
                   .first_added_column = sheet.inferred.first_column +
                                         static_cast<int32_t>(sheet.inferred.names.size() -
                                                              sheet.inferred.added_columns),
                   .filled_columns = sheet.inferred.filled_columns};
    meter.Reach(1);
    sheet.cached = {.rows = std::move(sheet.inferred.kept), .sheets_in_file = sheets};
    if (sheet.cached.rows) ARROW_RETURN_NOT_OK(At(place, NoteTraits(workbook, sheet.cached)));
    return sheet;
  }

  Result<std::shared_ptr<const std::vector<Notation>>> NotationsOf(const arrow::Schema& schema) {
    const std::scoped_lock lock(mutex_);
    if (notations_) return notations_;
    std::vector<Notation> notations;
    for (const auto& field : schema.fields()) {
      ARROW_ASSIGN_OR_RAISE(notations.emplace_back(),
                            NotationOf(context_.options(), field->name()));
    }
    return notations_ = std::make_shared<std::vector<Notation>>(std::move(notations));
  }

  SheetCache TakeCache(size_t ordinal) {
    const std::scoped_lock lock(mutex_);
    return ordinal < cached_.size() ? std::move(cached_[ordinal]) : SheetCache();
  }

  Status Reopen(const SheetSplit& split, SheetCache& cached) {
    if (!cached.workbook) {
      std::unique_ptr<Workbook> workbook = spare_->Take(split.file);
      if (!workbook)
        ARROW_RETURN_NOT_OK(OpenWorkbook(*arguments_.files[split.file], context_).Value(&workbook));
      cached.workbook = spare_->Lend(std::move(workbook), split.file);
    }
    const std::vector<SheetInfo>& sheets = cached.workbook->sheets();
    if (split.sheet >= sheets.size() || sheets[split.sheet].name != split.sheet_name) {
      return DataError("the workbook has changed since the run began");
    }
    return NoteTraits(*cached.workbook, cached);
  }

  SourceArguments arguments_;
  TableOptions options_;
  SheetChooser chooser_;
  bool skips_bad_files_;
  bool keeps_rows_;  ///< Rows are cached only if this process may also read the splits.
  Context& context_;
  Remarks remarks_;
  std::mutex mutex_;
  std::shared_ptr<const std::vector<Notation>> notations_;
  std::shared_ptr<SpareWorkbook> spare_ = std::make_shared<SpareWorkbook>();
  std::vector<SheetCache> cached_;  ///< Is indexed by SheetSplit::ordinal.
};

}  // namespace

Result<std::unique_ptr<Source>> MakeWorkbookSource(SourceArguments arguments, Context& context) {
  ARROW_ASSIGN_OR_RAISE(TableOptions options, TableOptions::From(context.options()));
  // A broken formula must not pass for a cell that was cleared.
  if (arguments.request.destination.deletes_nulls && !options.has_given_error_cells) {
    options.error_cells = ErrorCells::kFail;
  }
  ARROW_ASSIGN_OR_RAISE(SheetChooser chooser, SheetChooser::From(context.options()));
  return std::make_unique<WorkbookSource>(std::move(arguments), std::move(options),
                                          std::move(chooser), context);
}

}  // namespace rowferry
