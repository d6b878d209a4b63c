#include "workbook/table/sheet_inference.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "contract/shaping.h"
#include "core/text.h"
#include "table/remarks.h"
#include "table/row.h"
#include "types/columns.h"
#include "types/types.h"
#include "workbook/model/shared_strings.h"
#include "workbook/model/workbook.h"
#include "workbook/table/sheet_header.h"
#include "workbook/table/sheet_outline.h"
#include "workbook/table/sheet_review.h"
#include "workbook/table/shown_block.h"
#include "workbook/table/table_surroundings.h"

namespace rowferry {
namespace {

// Remarks on tables that are read right, but perhaps not as their user expects. `place` is the
// sheet's.

/// Returns "numbers" or "dates". The result is empty for other text, and for codes such as 00123 or
/// +4930.
std::string_view KindOfText(std::string_view text, const table::TextClassifier& classifier) {
  if (text.empty() || text.starts_with('+')) return {};
  const table::Kind kind = classifier.Classify(0, text).kind;
  if (kind == table::Kind::kMoment) return text.size() > 5 ? "dates" : "";
  const bool is_code = text.size() > 1 && text[0] == '0' && IsDigit(text[1]);
  return kind == table::Kind::kNumber && !is_code ? "numbers" : "";
}

// Adds a note if the first rows of data store numbers or dates as text, since those stay text.
void RemarkOnValuesAsText(const CellBlock& first_block, const SharedStrings& strings,
                          const Place& place, Remarks& remarks) {
  constexpr size_t kRows = 100;
  StringLookup lookup(strings);
  const table::TextClassifier classifier({}, {}, ',');
  std::string text;
  for (const CellColumn& column : first_block.columns) {
    if (!column.kinds.IsWithin((kTextKinds | kBlankKinds) - KindSet{CellKind::kUntypedText}))
      continue;
    std::string_view text_cells;
    for (size_t row = 0; row < std::min(first_block.rows.size(), kRows); ++row) {
      if (kBlankKinds.Has(column.kind[row])) continue;
      text.clear();
      AppendCellText(column[row], first_block, lookup, text);
      const std::string_view now = KindOfText(Trim(text), classifier);
      text_cells = text_cells.empty() || text_cells == now ? now : "";
      if (text_cells.empty()) break;
    }
    if (text_cells.empty()) continue;
    remarks.Add(
        Severity::kNote, place,
        fmt::format("column {} has {} stored as text, which stay text; see --locale and --type",
                    ColumnLetters(column.position), text_cells));
  }
}

// Adds a remark on numbers under a format such as 00000, which are often codes whose zeros matter.
// It reads the first rows of `range`, and only in a workbook that has such a format.
Status RemarkOnPaddedNumbers(Workbook& workbook, size_t sheet, CellRange range, const Place& place,
                             Remarks& remarks) {
  ARROW_ASSIGN_OR_RAISE(const std::vector<StyleFormat> styles, workbook.Styles());
  if (std::ranges::none_of(styles, PadsWithZeros)) return Status::OK();
  ARROW_ASSIGN_OR_RAISE(const auto reader, workbook.ReadSheet(sheet, {.details = true}));
  ARROW_ASSIGN_OR_RAISE(const std::optional<CellBlock> block, reader->Next());
  if (!block) return Status::OK();
  std::set<int32_t> remarked;
  for (const CellDetail& detail : block->details) {
    if (detail.style >= styles.size() || !PadsWithZeros(styles[detail.style])) continue;
    const CellColumn* column = block->Find(detail.column);
    if (column == nullptr || !column->kinds.HasAny(kNumberKinds) ||
        !range.Contains({detail.row, detail.column}) || !remarked.insert(detail.column).second) {
      continue;
    }
    remarks.Add(Severity::kNote, place,
                fmt::format("column {} shows its numbers with leading zeros, as {}; "
                            "--keep-leading-zeros keeps them",
                            ColumnLetters(detail.column), Quoted(styles[detail.style].code)));
  }
  return Status::OK();
}

/// Whether the request declares the type of each of `names` that it needs, and needs no other.
bool DeclaresAllTypes(const ScanRequest& request, std::span<const std::string> names,
                      bool has_fixed_columns) {
  std::vector<bool> declared(names.size());
  for (const ScanRequest::DeclaredType& type : request.types) {
    // A column without a name may still turn up, and `*` is meant for that one too.
    if (type.column == "*") {
      if (has_fixed_columns || !request.columns.empty()) declared.assign(names.size(), true);
      continue;
    }
    const Result<int> position = FindColumn(names, type.column, "");
    if (position.ok()) {
      declared[*position] = true;
    } else if (!type.is_pinned) {
      return false;
    }
  }
  const Result<std::vector<int>> needed = request.NeededColumns(names);
  return needed.ok() && std::ranges::all_of(*needed, [&](int i) { return declared[i]; });
}

/// CSV and HTML say which of their cells are surely text, so --locale leaves those alone.
bool HasUntypedText(const Workbook& workbook) {
  return workbook.format() == "csv" || workbook.format().ends_with("html");
}

KindSet TextKinds(const Workbook& workbook, const TableOptions& options) {
  return options.converts_text && !HasUntypedText(workbook) ? kTextKinds
                                                            : KindSet{CellKind::kUntypedText};
}

/// The columns that are declared as numbers or dates.
class SpelledColumns {
 public:
  explicit SpelledColumns(const ScanRequest& request) : shaping_(request.shaping.get()) {
    for (const ScanRequest::DeclaredType& declared : request.types) {
      is_spelled_[FoldName(declared.column)] = IsSpelled(*declared.type);
    }
    const auto value_type =
        shaping_ != nullptr && shaping_->unpivots() ? shaping_->ValueType() : nullptr;
    spells_unpivoted_ = value_type && IsSpelled(*value_type);
  }

  [[nodiscard]] bool Has(const std::string& name) const {
    if (spells_unpivoted_ && !shaping_->Keeps(name)) return true;
    if (is_spelled_.empty()) return false;
    auto found = is_spelled_.find(FoldName(name));
    if (found == is_spelled_.end()) found = is_spelled_.find("*");
    return found != is_spelled_.end() && found->second;
  }

 private:
  const Shaping* shaping_;
  std::unordered_map<std::string, bool> is_spelled_;
  bool spells_unpivoted_ = false;
};

class SheetInference {
 public:
  /// With `surroundings`, the area is that of the sheet's only Excel table.
  SheetInference(Workbook& workbook, const InferenceRequest& request, const TableArea& area,
                 TableSurroundings* surroundings, Context& context)
      : workbook_(workbook),
        request_(request),
        options_(request.options),
        area_(area),
        surroundings_(surroundings),
        context_(context),
        columns_(TextKinds(workbook, options_), options_.column_notations, context) {
    if (!options_.converts_text && !HasUntypedText(workbook)) spelled_.emplace(request.scan);
    inferred_.range = area_.range;
    // Added columns are made while the table is read, from the open workbook.
    if (options_.added_columns.empty())
      inferred_.kept = std::make_unique<KeptRows>(context.memory());
  }

  /// Returns nothing if the surroundings turn out to hold data.
  Result<std::optional<InferredSheet>> Run() {
    if (reads_body_anew()) {
      options_for_header_ = options_;
      options_for_header_->table.stops_at_blank_row = false;
      options_for_header_->table.footer_rows = 0;
      options_for_header_->skips_struck_rows = false;
      ARROW_ASSIGN_OR_RAISE(rows_, SheetRows::Open(workbook_, area_.sheet, area_.range,
                                                   *options_for_header_, context_));
    } else {
      ARROW_RETURN_NOT_OK(OpenRows());
    }
    ARROW_ASSIGN_OR_RAISE(SheetView view, SheetView::Make(workbook_, options_));
    view_.emplace(std::move(view));
    ARROW_ASSIGN_OR_RAISE(const bool is_short, ReadTop());
    // Inferring types from text, and checking what lies around a table, both need the whole sheet.
    if (!is_short && !request_.reads_to_end && !request_.scan.types.empty() &&
        !columns_.has_text_cells() && surroundings_ == nullptr && options_.added_columns.empty()) {
      Name();
      if (DeclaresAllTypes(request_.scan, inferred_.names, area_.has_fixed_columns())) {
        inferred_.kept.reset();
        return Finish();
      }
    }
    while (true) {
      ARROW_ASSIGN_OR_RAISE(std::optional<CellBlock> block, rows_->Next());
      if (surroundings_ != nullptr && surroundings_->has_data()) return std::nullopt;
      if (!block) break;
      ARROW_RETURN_NOT_OK(Add(*std::move(block)));
    }
    ARROW_RETURN_NOT_OK(review_->Finish(*rows_, request_.place, remarks_));
    if (inferred_.kept) inferred_.kept->dropped = rows_->dropped();
    Name();
    inferred_.rows = options_.keeps_empty_rows
                         ? std::max(last_row_ + 1 - inferred_.range.first.row, 0)
                         : row_count_;
    return Finish();
  }

 private:
  [[nodiscard]] bool fills_down() const {
    return request_.scan.shaping && !request_.scan.shaping->filled.empty();
  }

  /// The header must be known by now. A column without a name goes by its letters.
  void FindFilledColumns() {
    inferred_.filled_columns.clear();
    if (!fills_down()) return;
    std::vector<std::string> names;
    std::vector<int32_t> positions;
    for (const auto& [position, name] : header_.names) {
      names.push_back(name);
      positions.push_back(position);
    }
    const Shaping& shaping = *request_.scan.shaping;
    for (const std::string& name : shaping.filled) {
      if (const Result<int> found = shaping.Find(names, name, ""); found.ok()) {
        inferred_.filled_columns.push_back(positions[*found]);
      } else if (const auto cell = CellAddress::Parse(name + "1");
                 cell && !header_.names.contains(cell->column)) {
        inferred_.filled_columns.push_back(cell->column);
      }
    }
  }

  /// Whether rows are read differently below the header, which must therefore be found first.
  [[nodiscard]] bool reads_body_anew() const {
    return area_.header != TableArea::Header::kNone &&
           (options_.table.stops_at_blank_row || options_.skips_struck_rows ||
            (options_.skips_hidden_rows && fills_down()));
  }

  Status OpenRows() {
    ARROW_ASSIGN_OR_RAISE(
        rows_, SheetRows::Open(workbook_, area_.sheet, inferred_.range, options_, context_));
    if (surroundings_ != nullptr) rows_->ShowAllTo(*surroundings_);
    FindFilledColumns();
    rows_->CarryValuesOf(inferred_.filled_columns);
    rows_->LeaveOutRepeatsOf(inferred_.header);
    if (!request_.scan.types.empty() || !inferred_.kept) return Status::OK();
    return rows_->ReadAhead([this](const CellBlock& block) {
      request_.on_progress(block.progress);
      return inferred_.kept->reservation.TryGrow(block.ByteSize(), request_.keeping_ceiling);
    });
  }

  /// Returns whether the top is all of the sheet.
  Result<bool> ReadTop() {
    SheetTop top;
    const bool has_header = area_.header != TableArea::Header::kNone;
    if (has_header && !options_.table.header_names.empty()) {
      ARROW_ASSIGN_OR_RAISE(top.named, view_->SeekHeader(*rows_, options_.table, top.blocks));
    }
    ARROW_ASSIGN_OR_RAISE(top.rows, view_->ReadTop(*rows_, top.blocks));
    const bool is_short = top.blocks.empty() || top.blocks.back().progress == 1;
    if (has_header) ARROW_RETURN_NOT_OK(TakeHeader(top));
    if (reads_body_anew()) {
      top = {};
      rows_.reset();
      ARROW_RETURN_NOT_OK(OpenRows());
      ARROW_ASSIGN_OR_RAISE(top.rows, view_->ReadTop(*rows_, top.blocks));
    } else if (has_header) {
      FindFilledColumns();
      rows_->CarryValuesOf(inferred_.filled_columns);
      rows_->LeaveOutRepeatsOf(inferred_.header);
      ARROW_RETURN_NOT_OK(DropLeftOut(top));
      std::erase_if(top.rows, [this](const table::Row& row) {
        return std::ranges::binary_search(rows_->dropped().headers, row.number);
      });
    }
    const SheetBody body{workbook_,        area_.sheet, inferred_.range,
                         inferred_.header, options_,    context_};
    if (options_.table.skips_totals) ARROW_RETURN_NOT_OK(LeaveOutTotals(body, top));
    ARROW_RETURN_NOT_OK(Advise(top));
    review_.emplace(std::move(top.rows), body, *view_);
    for (CellBlock& block : top.blocks) ARROW_RETURN_NOT_OK(Add(std::move(block)));
    return is_short;
  }

  Status TakeHeader(SheetTop& top) {
    const int32_t first_row = area_.range.first.row;
    if (area_.header == TableArea::Header::kFirst &&
        (top.rows.empty() || top.rows.front().number != first_row)) {
      return DataError("the row that --header-row names is empty").At({.row = first_row});
    }
    if (top.rows.empty()) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(header_, FindSheetHeader(workbook_, area_, options_, top, *view_,
                                                   request_.place, remarks_));
    top.StartAt(header_.next_row);
    inferred_.has_header = header_.exists;
    inferred_.header = table::RepeatedHeader(header_.rows, top.rows);
    inferred_.range.first.row = header_.next_row;
    if (header_.lacks_rows) inferred_.range.last.row = header_.next_row - 1;
    for (const auto& [position, name] : header_.names) Include(position);
    return Status::OK();
  }

  /// A total may stand above its parts, so finding all of them takes a pass of its own.
  Status LeaveOutTotals(const SheetBody& body, SheetTop& top) {
    const auto replay = [&](const table::RowVisitor& visit) { return body.Replay(*view_, visit); };
    ARROW_ASSIGN_OR_RAISE(inferred_.totals,
                          table::FindTotalsToSkip(replay, request_.place, remarks_));
    rows_->LeaveOut(inferred_.totals);
    return DropLeftOut(top);
  }

  Status DropLeftOut(SheetTop& top) {
    for (CellBlock& block : top.blocks) ARROW_RETURN_NOT_OK(rows_->DropLeftOut(block));
    std::erase_if(top.blocks, [](const CellBlock& block) { return block.rows.empty(); });
    return Status::OK();
  }

  Status Advise(const SheetTop& top) {
    if (options_.reads_display_text) return Status::OK();
    const Shaping* shaping = request_.scan.shaping.get();
    const bool has_types = !request_.scan.types.empty() ||
                           (shaping != nullptr && shaping->unpivots() && shaping->ValueType());
    // A wide table stores numbers as text anyway.
    const bool wants_text = request_.scan.destination.Has(Ability::kWideRows);
    if (!top.blocks.empty() && !has_types && !options_.converts_text && !wants_text) {
      RemarkOnValuesAsText(top.blocks.front(), view_->strings(), request_.place, remarks_);
    }
    if (options_.keeps_leading_zeros) return Status::OK();
    return RemarkOnPaddedNumbers(workbook_, area_.sheet, area_.range, request_.place, remarks_);
  }

  void Include(int32_t position) {
    first_column_ = std::min(first_column_, position);
    for (auto next = static_cast<int32_t>(columns_.size()); next <= position; ++next) {
      const auto found = header_.names.find(next);
      const std::string name = found != header_.names.end() ? found->second : ColumnLetters(next);
      columns_.AddColumn(name, spelled_ && spelled_->Has(name));
    }
  }

  Status Add(CellBlock block) {
    request_.on_progress(block.progress);
    for (const CellColumn& column : block.columns) {
      if (!column.kinds.IsWithin(kBlankKinds)) Include(column.position);
    }
    ARROW_RETURN_NOT_OK(review_->Add(block));
    BlankNullValues(block, view_->strings(), options_);
    ARROW_RETURN_NOT_OK(columns_.Add(block, *view_));
    row_count_ += std::ssize(block.rows);
    last_row_ = block.rows.back();
    Keep(std::move(block));
    return Status::OK();
  }

  void Keep(CellBlock block) {
    if (!inferred_.kept) return;
    kept_bytes_ += block.ByteSize();
    Reservation& reservation = inferred_.kept->reservation;
    const int64_t more = std::max<int64_t>(kept_bytes_ - reservation.bytes(), 0);
    if (reservation.TryGrow(more, request_.keeping_ceiling)) {
      inferred_.kept->blocks.push_back(std::move(block));
    } else {
      inferred_.kept.reset();
    }
  }

  void Name() {
    if (area_.has_fixed_columns()) {
      Include(area_.range.first.column);
      Include(area_.range.last.column);
    }
    if (columns_.size() == 0) return;
    std::vector<std::string> names(columns_.size() - first_column_);
    for (const auto& [position, name] : header_.names) names[position - first_column_] = name;
    inferred_.first_column = first_column_;
    inferred_.names = NameColumns(names, first_column_);
    inferred_.levels =
        table::HeaderLevels(header_.rows, header_.merges, first_column_, names.size());
  }

  Status NameAddedColumns() {
    std::vector<std::string> names = inferred_.names;
    for (const auto& [kind, option, source] : options_.added_columns) {
      ARROW_ASSIGN_OR_RAISE(const int column, FindColumn(inferred_.names, source, option->name));
      inferred_.sources_of_added.push_back(first_column_ + column);
      const std::string_view suffix = option->name.substr(option->name.find('-') + 1);
      names.push_back(fmt::format("{}_{}", inferred_.names[column], suffix));
      // The type is the same whether or not any cell has such formatting.
      inferred_.profiles.push_back(
          {.kinds = {kind == AddedColumn::Kind::kIndent ? CellKind::kInteger : CellKind::kText}});
    }
    inferred_.added_columns = options_.added_columns.size();
    inferred_.names = NameColumns(names, first_column_);
    if (!inferred_.text_cells.empty()) inferred_.text_cells.resize(names.size());
    if (!inferred_.levels.empty())
      inferred_.levels.resize(names.size(), std::vector<std::string>(header_.rows.size()));
    return Status::OK();
  }

  Result<std::optional<InferredSheet>> Finish() {
    if (!inferred_.names.empty()) {
      inferred_.profiles = columns_.Profiles(first_column_);
      ARROW_ASSIGN_OR_RAISE(const char delimiter, DelimiterOfSheet(workbook_));
      ARROW_ASSIGN_OR_RAISE(inferred_.text_cells,
                            columns_.ResolveNotations(first_column_, request_.place, delimiter));
      if (!options_.added_columns.empty()) ARROW_RETURN_NOT_OK(NameAddedColumns());
    }
    ARROW_RETURN_NOT_OK(view_->status());
    request_.remarks.Take(remarks_);
    return std::move(inferred_);
  }

  Workbook& workbook_;
  const InferenceRequest& request_;
  const TableOptions& options_;
  const TableArea& area_;
  TableSurroundings* surroundings_;
  Context& context_;
  Remarks remarks_;  ///< These remarks are dropped if this inference is discarded.
  std::optional<TableOptions> options_for_header_;
  std::unique_ptr<SheetRows> rows_;
  std::optional<SheetView> view_;
  /// It is only set if text cells would otherwise not be looked at.
  std::optional<SpelledColumns> spelled_;
  std::optional<SheetReview> review_;
  InferredSheet inferred_;
  int32_t first_column_ = kSheetColumns;
  SheetHeader header_;
  ColumnTally columns_;
  int64_t row_count_ = 0;
  int32_t last_row_ = 0;
  int64_t kept_bytes_ = 2 << 10;  ///< Starts with what the containers of a sheet take.
};

/// Returns nothing unless the sheet has one Excel table, and only a title and notes besides.
Result<std::optional<InferredSheet>> InferOwnTable(Workbook& workbook,
                                                   const InferenceRequest& request,
                                                   Context& context) {
  ARROW_ASSIGN_OR_RAISE(const auto tables, UnlessDamaged(workbook.TablesOf(request.area.sheet)));
  if (tables.size() != 1) return std::nullopt;
  TableSurroundings surroundings(tables.front());
  const TableArea area{.sheet = request.area.sheet,
                       .range = surroundings.range(),
                       .header = tables.front().has_header ? TableArea::Header::kFirstFilled
                                                           : TableArea::Header::kNone,
                       .declares_header = true};
  ARROW_ASSIGN_OR_RAISE(auto inferred,
                        SheetInference(workbook, request, area, &surroundings, context).Run());
  surroundings.Remark(request.place, request.remarks);
  return inferred;
}

Result<CellRange> RangeOfNumberedTable(Workbook& workbook, const InferenceRequest& request,
                                       Context& context) {
  ARROW_ASSIGN_OR_RAISE(const SheetOutline outline,
                        OutlineSheet(workbook, request.area.sheet, request.options,
                                     /*counts_hidden_rows=*/false, context));
  // An empty sheet is read as empty, and is not an error.
  if (!outline.range) return request.area.range;
  ARROW_ASSIGN_OR_RAISE(const table::FoundTable found,
                        table::ChooseTable(outline.tables, request.options.table.table_number));
  return CellRange{{static_cast<int32_t>(found.first_row), found.first_column},
                   {static_cast<int32_t>(found.last_row), found.last_column}};
}

}  // namespace

Result<InferredSheet> InferSheet(Workbook& workbook, const InferenceRequest& request,
                                 Context& context) {
  TableArea area = request.area;
  if (request.options.table.table_number > 0) {
    ARROW_ASSIGN_OR_RAISE(area.range,
                          At(request.place, RangeOfNumberedTable(workbook, request, context)));
  }
  std::optional<InferredSheet> inferred;
  if (area.is_default) {
    ARROW_ASSIGN_OR_RAISE(inferred, At(request.place, InferOwnTable(workbook, request, context)));
  }
  if (!inferred) {
    ARROW_ASSIGN_OR_RAISE(
        inferred,
        At(request.place, SheetInference(workbook, request, area, nullptr, context).Run()));
  }
  return *std::move(inferred);
}

}  // namespace rowferry
