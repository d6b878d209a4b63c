#include <arrow/type.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <ranges>
#include <set>
#include <span>
#include <vector>

#include "connectors/csv/csv.h"
#include "connectors/csv/rows.h"
#include "contract/synonyms.h"
#include "core/text.h"
#include "file_tables/sparse_table.h"
#include "table/remarks.h"
#include "text/delimited/fixed_cells.h"
#include "text/delimited/inference.h"
#include "types/columns.h"
#include "workbook/model/address.h"

// These functions find what --skip-bad-files must know before any row is written.

namespace rowferry::csv {
namespace {

// Reads the whole file. Rows that do not fit count as a fault unless the run can reject them.
Status CheckReadable(TextBlockReader& reader, const Layout& layout, bool has_rejects, size_t files,
                     Context& context) {
  const std::vector<const Notation*> no_columns(layout.names.size());
  ARROW_ASSIGN_OR_RAISE(
      const InferredSchema inferred,
      InferredSchema::Of(reader, layout, no_columns, /*null_values=*/{}, files, context));
  if (inferred.misfits == 0 || inferred.suggests_escapes || has_rejects) return Status::OK();
  return DataError("it has {} that cannot be split among its columns",
                   Counted(inferred.misfits, "row"))
      .Remedy("--rejects FILE sets those alone aside");
}

// Marks as faulty each file that shares no column name with the commonest header among the sound
// files.
void FindMismatchedFiles(std::span<const FilePlan> files, std::span<std::optional<Error>> faults) {
  std::map<std::vector<std::string>, size_t> counts;
  const std::vector<std::string>* usual = nullptr;
  for (size_t i = 0, most = 0; i < files.size(); ++i) {
    if (faults[i] || files[i].layout.names.empty()) continue;
    if (const size_t count = ++counts[files[i].layout.names]; count > most) {
      most = count;
      usual = &files[i].layout.names;
    }
  }
  if (usual == nullptr) return;
  std::set<std::string> known;
  for (const std::string& name : *usual) known.insert(FoldName(name));
  const auto is_known = [&known](const std::string& name) {
    return known.contains(FoldName(name));
  };
  for (size_t i = 0; i < files.size(); ++i) {
    const std::vector<std::string>& names = files[i].layout.names;
    if (faults[i] || names.empty() || std::ranges::any_of(names, is_known)) continue;
    faults[i] =
        Error{.cause = fmt::format("its columns {} have no name in common with the usual {}",
                                   QuotedList(names), QuotedList(*usual)),
              .place = {.location = files[i].path},
              .remedy = "see --rename, --columns and --header-row"};
  }
}

constexpr std::string_view kRemedy =
    "pass --null-value to read it as null, --locale or --date-format to say how it is "
    "written, another --type, or --rejects FILE to set the row aside";

/// Reports the review's remarks on totals and notes once the last row has been read.
class ReviewingReader final : public SplitReader {
 public:
  ReviewingReader(std::unique_ptr<FileReview> review, std::unique_ptr<SplitReader> rows,
                  TextOpener reopen, std::string path, Context& context)
      : review_(std::move(review)),
        rows_(std::move(rows)),
        reopen_(std::move(reopen)),
        path_(std::move(path)),
        context_(context) {}

  Result<std::optional<Batch>> Next() override {
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> batch, rows_->Next());
    if (batch || !review_) return batch;
    Remarks remarks;
    ARROW_RETURN_NOT_OK(
        At({.location = path_}, std::exchange(review_, nullptr)->Finish(reopen_, path_, remarks)));
    remarks.SayAll(context_);
    return batch;
  }

 private:
  std::unique_ptr<FileReview> review_;  ///< The review must outlive the tasks of `rows_`.
  std::unique_ptr<SplitReader> rows_;
  TextOpener reopen_;
  std::string path_;
  Context& context_;
};

class CsvSource final : public Source {
 public:
  CsvSource(SourceArguments arguments, SourceSettings settings, Context& context)
      : arguments_(std::move(arguments)),
        settings_(std::move(settings)),
        context_(context),
        files_(arguments_.files.size()),
        pipes_(files_.size()),
        slots_(arguments_.request) {}

  Result<Plan> MakePlan() override {
    ARROW_ASSIGN_OR_RAISE(given_, settings_.notation.ForColumn(""));
    ARROW_ASSIGN_OR_RAISE(std::vector<std::optional<Error>> faults, FindLayouts());
    std::vector<std::vector<std::string>*> headers(files_.size());
    std::ranges::transform(files_, headers.begin(),
                           [](FilePlan& file) { return &file.layout.names; });
    Plan plan{.merged_names = MergeSynonyms(arguments_.request.renamings, headers),
              .checked_skipped = true};
    ARROW_RETURN_NOT_OK(RemoveBadFiles(std::move(faults)));
    ARROW_ASSIGN_OR_RAISE(const JoinedColumns columns, JoinColumns());

    for (const int column : columns.needed) {
      ARROW_ASSIGN_OR_RAISE(notations_.emplace_back(),
                            settings_.notation.ForColumn(columns.fields[column]->name()));
    }
    std::vector<ColumnEvidence> evidence(columns.needed.size());
    if (columns.needs_types()) {
      ARROW_ASSIGN_OR_RAISE(plan.rows, InferFiles(columns, evidence));
    }
    for (const int slot : columns.slots) {
      if (slot == columns.slots.front()) continue;
      evidence[columns.in_plan[columns.slots.front()]].Merge(
          std::exchange(evidence[columns.in_plan[slot]], {}));
    }
    for (size_t i = 0; i < evidence.size(); ++i) {
      const auto& field = columns.fields[columns.needed[i]];
      if (field->type()) evidence[i].CheckDeclared(field->name(), *field->type(), context_);
    }
    plan.schema = columns.Schema([&](int column) {
      return evidence[columns.in_plan[column]].Decide(columns.fields[column]->name(),
                                                      given_.date_order, context_);
    });
    plan.facts.infers_types = true;
    ARROW_ASSIGN_OR_RAISE(auto cell_types, ReadFixedCells());
    ARROW_RETURN_NOT_OK(slots_.Finish(plan, std::move(cell_types)));
    for (size_t i = 0; i < files_.size(); ++i) {
      if (fills_down() && !files_[i].layout.totals.empty()) {
        shapings_[i].total_rows = files_[i].layout.totals;
        plan.rows.reset();
      }
      plan.splits.push_back({files_[i].path, files_[i].Serialize(), shapings_[i].Serialize()});
    }
    return plan;
  }

  Result<std::unique_ptr<SplitReader>> Read(const Plan& plan, size_t split) override {
    ARROW_ASSIGN_OR_RAISE(FilePlan file, FilePlan::Deserialize(plan.splits[split].detail,
                                                               *plan.schema, settings_.notation));
    ARROW_ASSIGN_OR_RAISE(auto input, FileOfSplit(arguments_.files, split, file.path, context_));
    std::unique_ptr<TextBlockReader> reader =
        split < pipes_.size() ? std::move(pipes_[split]) : nullptr;
    TextOpener reopen;
    if (!reader) {
      reopen = [this, input] { return Open(*input); };
      ARROW_ASSIGN_OR_RAISE(reader, Open(*input));
    }
    ARROW_RETURN_NOT_OK(reader->SkipToLine(file.layout.first_line));
    auto columns = FileColumns::Make(std::move(input), plan.schema, arguments_.request, kRemedy);
    for (size_t i = 0; i < file.targets.size(); ++i) {
      if (file.targets[i] >= 0) columns.notations[file.targets[i]] = file.notations[i];
    }
    auto [kept, review] = TakeHeadStart(split, file);
    if (!file.is_reviewed && !review) {
      ARROW_ASSIGN_OR_RAISE(const TextBlock top, PeekRows(*reader, file.layout.dialect));
      review = std::make_unique<FileReview>(top, file.layout, settings_.table);
    }
    std::string path = file.path;
    file.gives_totals = fills_down();
    auto rows = MakeTextReader(std::move(reader),
                               MakeDecoder(std::move(file), *plan.schema, review.get(),
                                           settings_.table.null_values, context_),
                               std::move(kept), std::move(columns), plan.splits.size(), context_);
    return std::make_unique<ReviewingReader>(std::move(review), std::move(rows), std::move(reopen),
                                             std::move(path), context_);
  }

  Status Describe(nlohmann::ordered_json& facts) override {
    facts["delimiter"] = std::string(1, files_.front().layout.dialect.delimiter);
    InputFile& input = *arguments_.files.front();
    if (files_.size() > 1 || input.is_pipe()) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(
        const auto tables,
        At({.location = input.path()}, FindTables([&] { return Open(input); },
                                                  files_.front().layout.dialect, settings_.table)));
    if (tables.size() > 1) table::DescribeTables(tables, "", facts);
    return Status::OK();
  }

 private:
  /// What the first pass over a file has done for the second.
  struct HeadStart {
    std::unique_ptr<KeptBatches> kept;
    std::unique_ptr<FileReview> review;  ///< It has seen the rows that are kept.
  };

  HeadStart TakeHeadStart(size_t split, const FilePlan& file) {
    const std::scoped_lock lock(mutex_);
    if (split >= head_starts_.size() || files_[split].path != file.path) return {};
    return std::move(head_starts_[split]);
  }

  Result<std::unique_ptr<TextBlockReader>> Open(InputFile& file) {
    return TextBlockReader::Open(file, settings_.encoding, context_);
  }

  Status ForEachFile(const std::function<Status(size_t)>& work) {
    return Preview::ForEachFile(arguments_.files, std::nullopt, context_, work);
  }

  // Whether a file is read only once: all types are declared, and no option needs a pass of its
  // own.
  [[nodiscard]] bool NeedsOnePass() const {
    return std::ranges::contains(arguments_.request.types, "*",
                                 &ScanRequest::DeclaredType::column) &&
           !SkipsRows() && cell_addresses().empty() && !settings_.table.settings.skips_bad_files &&
           !settings_.table.settings.stops_at_blank_row &&
           settings_.table.settings.table_number == 0;
  }

  [[nodiscard]] bool fills_down() const {
    return arguments_.request.shaping && !arguments_.request.shaping->filled.empty();
  }

  [[nodiscard]] std::span<const std::string> cell_addresses() const {
    const auto& shaping = arguments_.request.shaping;
    return shaping ? shaping->cells : std::span<const std::string>();
  }

  /// The row of an address counts lines, as in --range.
  Result<FixedCell> ReadFixedCell(size_t file, const std::string& typed) {
    const auto address = CellAddress::Parse(Trim(typed));
    if (!address) {
      return UsageError("cell() takes the address of one cell, not {}", Quoted(typed))
          .Remedy("write it like cell('B2')");
    }
    const Dialect& dialect = files_[file].layout.dialect;
    ARROW_ASSIGN_OR_RAISE(const auto reader, Open(*arguments_.files[file]));
    ARROW_RETURN_NOT_OK(reader->SkipToLine(address->row));
    ARROW_ASSIGN_OR_RAISE(const TextBlock top, PeekRows(*reader, dialect));
    ARROW_RETURN_NOT_OK(CheckEncoding(top));
    RowScanner row(top, dialect);
    if (!row.Next() || row.line() != address->row || address->column >= std::ssize(row.fields()))
      return FixedCell();
    const std::string_view text = row.fields()[address->column].text;
    if (IsNullValue(text, settings_.table.null_values)) return FixedCell();
    const Place place{
        .location = files_[file].path, .row = address->row, .sheet_column = address->column};
    return FixedCell::OfText(text, place, dialect.delimiter, context_);
  }

  /// Reads the cells that cell() expressions name, and returns their types.
  Result<std::vector<std::string>> ReadFixedCells() {
    std::vector<std::vector<FixedCell>> cells(files_.size());
    FixedCellTypes types(cell_addresses().size());
    if (cell_addresses().empty()) return types.TypeNames();
    ARROW_RETURN_NOT_OK(ForEachFile([&](size_t i) -> Status {
      for (const std::string& address : cell_addresses()) {
        ARROW_ASSIGN_OR_RAISE(cells[i].emplace_back(), ReadFixedCell(i, address));
        cells[i].back().WarnIfNull({.location = files_[i].path}, context_);
      }
      return Status::OK();
    }));
    for (const auto& of_file : cells) ARROW_RETURN_NOT_OK(types.Add(of_file));
    for (size_t i = 0; i < files_.size(); ++i) shapings_[i].cells = types.TextsOf(cells[i]);
    return types.TypeNames();
  }

  [[nodiscard]] bool SkipsRows() const {
    return settings_.table.settings.skips_totals || settings_.table.settings.footer_rows > 0;
  }

  // Returns the fault of each file.
  Result<std::vector<std::optional<Error>>> FindLayouts() {
    std::vector<std::optional<Error>> faults(files_.size());
    const Status status = ForEachFile([&](size_t i) {
      Status found = At({.location = arguments_.files[i]->path()}, FindLayout(i));
      if (found.ok() || found.IsCancelled() || Error::From(found).kind == ErrorKind::kUsage)
        return found;
      faults[i] = Error::From(found);
      return Status::OK();
    });
    remarks_.SayAll(context_);
    ARROW_RETURN_NOT_OK(status);
    return faults;
  }

  Status FindLayout(size_t index) {
    InputFile& input = *arguments_.files[index];
    FilePlan& file = files_[index];
    if (!NeedsOnePass()) ARROW_RETURN_NOT_OK(SpoolIfPipe(input));
    ARROW_ASSIGN_OR_RAISE(auto reader, Open(input));
    file.path = input.path();
    const TextOpener reopen = [&] { return Open(input); };
    ARROW_ASSIGN_OR_RAISE(file.layout, Layout::Find(*reader, reopen, input.extension(),
                                                    settings_.table, remarks_, context_));
    file.is_reviewed = file.layout.names.empty();
    if (!file.is_reviewed) {
      if (SkipsRows())
        ARROW_RETURN_NOT_OK(FindRowsToSkip(reopen, settings_.table, file.layout, remarks_));
      ARROW_RETURN_NOT_OK(reader->SkipToLine(file.layout.first_line));
      ARROW_ASSIGN_OR_RAISE(const TextBlock top, PeekRows(*reader, file.layout.dialect));
      if (top.is_last) ARROW_RETURN_NOT_OK(ReviewSmallFile(top, file));
    }
    if (settings_.table.settings.skips_bad_files)
      return CheckReadable(*reader, file.layout, settings_.has_rejects, files_.size(), context_);
    if (input.is_pipe() && NeedsOnePass()) pipes_[index] = std::move(reader);
    return Status::OK();
  }

  // Reviews a small file while planning, so that remarks on many files make one message, which
  // `inspect` and `head` give too.
  Status ReviewSmallFile(const TextBlock& block, FilePlan& file) {
    ARROW_RETURN_NOT_OK(CheckEncoding(block));
    FileReview review(block, file.layout, settings_.table);
    file.is_reviewed = true;
    return review.FinishWhole(block, file.path, remarks_);
  }

  Status RemoveBadFiles(std::vector<std::optional<Error>> faults) {
    if (settings_.table.settings.skips_bad_files) FindMismatchedFiles(files_, faults);
    std::vector<Error> found;
    for (size_t i = faults.size(); i-- > 0;) {
      if (!faults[i]) continue;
      found.push_back(*std::move(faults[i]));
      const auto at = static_cast<ptrdiff_t>(i);
      files_.erase(files_.begin() + at);
      pipes_.erase(pipes_.begin() + at);
      arguments_.files.erase(arguments_.files.begin() + at);
    }
    std::ranges::reverse(found);
    return table::ReportBadFiles(found, files_.empty(), "files", settings_.table.settings,
                                 context_);
  }

  Result<JoinedColumns> JoinColumns() {
    ColumnUnion names;
    for (FilePlan& file : files_) {
      std::vector<std::string> own = file.layout.names;
      ARROW_ASSIGN_OR_RAISE(shapings_.emplace_back().headings,
                            At({.location = file.path}, slots_.Assign(own, file.layout.levels)));
      file.targets = names.Add(own);
    }
    if (names.names().empty()) {
      return DataError("there is no table in the file: it is empty")
          .At({.location = files_.front().path});
    }
    ARROW_ASSIGN_OR_RAISE(JoinedColumns columns,
                          JoinedColumns::Make(names.names(), arguments_.files, arguments_.request,
                                              slots_, settings_.notation, context_));
    JoinedSize size{"file", std::ssize(files_), std::ssize(columns.needed)};
    for (const FilePlan& file : files_) size.own_columns += std::ssize(file.targets);
    ARROW_RETURN_NOT_OK(CheckNotTooSparse(size, arguments_.request));
    // Files may differ in the columns that are unpivoted.
    const auto is_named = [&names](int column) {
      const std::string& name = names.names()[column];
      return !UnpivotSlots::IsSlot(name) && !UnpivotSlots::IsLeftOut(name);
    };
    const auto named = std::ranges::count_if(
        std::views::iota(0, static_cast<int>(names.names().size())), is_named);
    for (FilePlan& file : files_) {
      const bool lacks_some = std::ranges::count_if(file.targets, is_named) < named;
      for (int& target : file.targets) target = columns.in_plan[target];
      file.notations.assign(file.targets.size(), given_);
      if (!file.targets.empty() && lacks_some) {
        context_.Tally(Severity::kWarning, "files that lack some columns, which are null there",
                       {.location = file.path});
      }
    }
    return columns;
  }

  Result<InferredSchema> InferFile(size_t index, const Layout& layout,
                                   const FirstPassExtras& extras) {
    ARROW_ASSIGN_OR_RAISE(const auto reader, Open(*arguments_.files[index]));
    std::vector<const Notation*> notations;
    for (const int target : files_[index].targets) {
      notations.push_back(target < 0 ? nullptr : &notations_[target]);
    }
    return InferredSchema::Of(*reader, layout, notations, settings_.table.null_values,
                              files_.size(), context_, extras);
  }

  FirstPassExtras StartKeeping(size_t index, const JoinedColumns& columns) {
    const FilePlan& file = files_[index];
    // A file that is reviewed already is small.
    if (file.is_reviewed || !KeptBatches::Pays(arguments_.request)) return {};
    HeadStart& start = head_starts_[index];
    start.kept = std::make_unique<KeptBatches>(context_);
    FirstPassExtras extras{.kept = start.kept.get(), .start_review = [&](const TextBlock& top) {
                             start.review =
                                 std::make_unique<FileReview>(top, file.layout, settings_.table);
                             return start.review.get();
                           }};
    const auto unwanted = arrow::field("", arrow::null());
    for (const int target : file.targets) {
      extras.fields.push_back(target < 0 ? unwanted : columns.fields[columns.needed[target]]);
    }
    return extras;
  }

  // Returns the number of rows, unless only a preview was read.
  Result<std::optional<int64_t>> InferFiles(const JoinedColumns& columns,
                                            std::span<ColumnEvidence> evidence) {
    std::vector<InferredSchema> inferences(files_.size());
    head_starts_.resize(files_.size());
    std::optional<Preview> preview = Preview::Of(arguments_.request, arguments_.files);
    ARROW_RETURN_NOT_OK(
        Preview::ForEachFile(arguments_.files, preview, context_, [&](size_t i) -> Status {
          std::optional<Preview> second_preview = preview;
          FirstPassExtras extras = StartKeeping(i, columns);
          extras.preview = preview ? &*preview : nullptr;
          ARROW_ASSIGN_OR_RAISE(inferences[i], InferFile(i, files_[i].layout, extras));
          if (!inferences[i].suggests_escapes) return Status::OK();
          // The first escaped quote lies below the rows that showed the dialect.
          Layout escaped = files_[i].layout;
          escaped.dialect.escapes = Escapes::kQuotes;
          Result<InferredSchema> again =
              InferFile(i, escaped, {.preview = preview ? &*second_preview : nullptr});
          if (again.ok() && again->misfits < inferences[i].misfits &&
              again->rows >= inferences[i].rows) {
            inferences[i] = *std::move(again);
            files_[i].layout = std::move(escaped);
            head_starts_[i] = {};
          }
          return Status::OK();
        }));
    int64_t rows = 0;
    for (size_t i = 0; i < files_.size(); ++i) {
      inferences[i].columns.resize(files_[i].targets.size());  // A preview may not reach the file.
      // Files may come from different programs, so each resolves its own notation.
      files_[i].notations = inferences[i].ResolveNotations(files_[i].notations, context_);
      for (size_t column = 0; column < files_[i].targets.size(); ++column) {
        const int target = files_[i].targets[column];
        if (target >= 0) evidence[target].Merge(inferences[i].columns[column]);
      }
      rows += inferences[i].rows;
      context_.progress().work_total += inferences[i].bytes;
    }
    if (!preview || !preview->is_full()) return std::optional(rows);
    preview->Announce(context_);
    return std::optional<int64_t>();
  }

  SourceArguments arguments_;
  SourceSettings settings_;
  Context& context_;
  Remarks remarks_;
  Notation given_;
  std::vector<Notation> notations_;  ///< What the options say of each column of the plan.
  std::vector<FilePlan> files_;
  /// For each pipe that is read only once, this keeps the reader that found its header.
  std::vector<std::unique_ptr<TextBlockReader>> pipes_;
  std::mutex mutex_;
  std::vector<HeadStart> head_starts_;
  UnpivotSlots slots_;
  std::vector<SplitShaping> shapings_;  ///< One for each of `files_`.
};

}  // namespace

Result<std::unique_ptr<Source>> MakeSource(SourceArguments arguments, Context& context) {
  ARROW_ASSIGN_OR_RAISE(SourceSettings settings, SourceSettings::From(context.options()));
  return std::make_unique<CsvSource>(std::move(arguments), std::move(settings), context);
}

}  // namespace rowferry::csv
