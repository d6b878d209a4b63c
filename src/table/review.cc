#include "table/review.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/text.h"
#include "table/body.h"
#include "table/header_search.h"

namespace rowferry::table {
namespace {

// A total below the top rows sums at least all of them, so it is far larger than any one.
constexpr double kMinGrowthOfTotal = 10;
// Only the top of a wide and plain table is shorter than this. See TopRows::is_full.
constexpr size_t kFewTopRows = 16;

std::string_view UnitOf(const Place& place) { return place.row_is_line ? "line" : "row"; }

std::string Named(const Totals::Example& example) {
  return example.label.empty() ? "a row without a label" : "the row " + Quoted(example.label);
}

Label LeadingLabel(const Row& row) {
  if (!row.cells.front().is_text()) return Label::kNone;
  // In "Food | Total" the first text names the group.
  const bool has_second = row.cells.size() > 1 && row.cells[1].is_text();
  if (has_second && LabelOf(row.cells[1].text) == Label::kPlain) return Label::kPlain;
  return LabelOf(row.cells.front().text);
}

Result<Totals> FindTotals(const Replay& replay) {
  TotalsFinder finder;
  ARROW_RETURN_NOT_OK(replay([&finder](const Row& row) { finder.Add(row); }));
  return std::move(finder).Finish();
}

void WarnOfTotals(const Totals& totals, Place place, Remarks& remarks) {
  if (totals.rows.empty()) return;
  const bool has_sum = !totals.with_sum.empty();
  const Totals::Example& first = has_sum ? totals.with_sum.front() : totals.without_sum.front();
  place.row = first.row;
  const int64_t others = std::ssize(totals.rows) - 1;
  remarks.Add(
      Severity::kWarning, place,
      fmt::format("{} {} and is read as data{}; see --skip-totals and --skip-footer", Named(first),
                  has_sum ? "holds the sum of other rows" : "looks like a total",
                  others > 0 ? fmt::format(", like {}", Counted(others, "other total")) : ""),
      "totals");
}

/// Rules out totals among plain records at a fraction of the cost of a TotalsFinder. Without gaps,
/// labels or sparse rows, the first total must sum all rows above it, or be one of the first two.
bool MayHoldTotal(std::span<const Row> rows) {
  struct Column {
    double sum = 0;
    double before_last = 0;
    double last = 0;
    std::array<double, 2> heads{};
  };
  std::vector<Column> columns;
  const int32_t width = std::ranges::max_element(rows, {}, &Row::filled)->filled();
  for (size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    const GridCell& first = row.cells.front();
    const GridCell& usual = rows.front().cells.front();
    if ((i > 0 && row.follows_gap) || row.filled() * 4 <= width * 3 ||
        first.column != usual.column || first.kind != usual.kind ||
        LeadingLabel(row) != Label::kNone) {
      return true;
    }
    columns.resize(std::max<size_t>(columns.size(), row.cells.back().column + 1));
    for (const GridCell& cell : row.cells) {
      if (cell.kind != Kind::kNumber) continue;
      Column& column = columns[cell.column];
      const auto is_near = [](double one, double other) {
        return one != 0 && std::abs(one - other) <= 0.002 * std::abs(one);
      };
      // The 3 in 1, 2, 3 is not a total unless its row has a label.
      const bool is_series =
          i <= 3 && is_near(cell.number, 3 * column.before_last) && row.filled() == width &&
          std::ranges::none_of(row.cells, [](const GridCell& one) { return MayBeLabel(one.text); });
      if (i >= 2 && is_near(cell.number, column.sum) && !is_series) return true;
      column.sum += cell.number;
      column.before_last = std::exchange(column.last, cell.number);
      const auto [top, second] = column.heads;
      if (i < 2) column.heads[i] = cell.number;
      if ((i >= 2 && is_near(top, column.sum - top)) ||
          (i >= 3 && is_near(second, column.sum - top - second)))
        return true;
    }
  }
  return false;
}

/// Returns whether `row` has more large numbers than a record may have by chance. If there are few
/// top rows to compare with, one large number in a wide record is common.
bool AreTooManyForChance(int64_t large, const Row& row, size_t top_rows) {
  constexpr int32_t kManyValues = 8;
  return large > (top_rows < kFewTopRows && row.values() > kManyValues ? 1 : 0);
}

/// Whether the first row has a number beyond the sum of the other top rows, as a total has.
bool MayStartWithTotal(std::span<const Row> top) {
  if (LeadingLabel(top.front()) == Label::kPlain) return true;
  const auto large = std::ranges::count_if(top.front().cells, [top](const GridCell& cell) {
    if (cell.kind != Kind::kNumber) return false;
    double rest = 0;
    for (const Row& row : top.subspan(1)) {
      if (const GridCell* below = row.Find(cell.column)) rest += std::abs(below->number);
      if (rest > std::abs(cell.number)) return false;
    }
    return rest > 0;
  });
  return top.front().texts() > 0 && AreTooManyForChance(large, top.front(), top.size());
}

/// Warns of lone texts below a wider table, such as "Source: SAP", which are read as records.
void RemarkOnNotes(std::span<const Row> top, std::span<const Row> last_rows, Place place,
                   Remarks& remarks) {
  const auto is_lone_text = [](const Row& row) { return row.filled() == 1 && row.texts() == 1; };
  size_t first = last_rows.size();
  while (first > 0 && is_lone_text(last_rows[first - 1])) --first;
  if (first == 0 || first == last_rows.size()) return;
  const Row& note = last_rows[first];
  const GridCell& text = note.cells.front();
  int64_t rows = 0;
  int64_t lone_texts = 0;
  int64_t values_above = 0;
  for (const Row& row : top) {
    if (row.number >= note.number) break;
    ++rows;
    lone_texts += is_lone_text(row) ? 1 : 0;
    const GridCell* above = row.Find(text.column);
    values_above += above != nullptr && above->is_value() ? 1 : 0;
  }
  const bool is_set_off = note.follows_gap || values_above * 2 > rows ||
                          CountWords(text.text) >= 4 || text.text.contains(':');
  if (!is_set_off || lone_texts * 4 > rows) return;
  place.row = note.number;
  const int64_t count = std::ssize(last_rows) - static_cast<int64_t>(first);
  remarks.Add(
      Severity::kWarning, place,
      fmt::format("{} at the end, starting with {}, may be notes rather than data; --skip-footer "
                  "{} leaves {} out",
                  Counted(count, "row"), Quoted(text.text), count, count > 1 ? "them" : "it"),
      "notes");
}

/// Returns the first of the rows below a blank one that looks like the `records` above it. Returns
/// null if notes, a form or another table come first.
const Row* FindRecordBelow(const RepeatedHeader& header, std::span<const Row> records,
                           std::span<const Row> below) {
  const Body body(records);
  for (size_t i = 0; i < below.size(); ++i) {
    const Row& row = below[i];
    // A repeat of the header, the heading of a section or a total may come first.
    if (header.Matches(row)) continue;
    if ((row.filled() == 1 && row.values() == 0) || LeadingLabel(row) >= Label::kEndsWith) continue;
    const auto is_inside = [&body](const GridCell& cell) { return body.Fills(cell.column); };
    if (IsFormLine(row) || row.filled() * 2 < body.width() ||
        !std::ranges::all_of(row.cells, is_inside)) {
      return nullptr;
    }
    const Body rest(below.subspan(i + 1));
    if (rest.typed_columns() > 0 && rest.IsNamedBy(row)) return nullptr;
    const Contrast contrast = body.Compare(row);
    const bool is_alike = body.typed_columns() > 0
                              ? contrast.fits > 0 && contrast.misfits == 0 && contrast.heads == 0
                              : row.filled() == body.width();
    return is_alike ? &row : nullptr;
  }
  return nullptr;
}

}  // namespace

Result<std::vector<int64_t>> FindTotalsToSkip(const Replay& replay, const Place& place,
                                              Remarks& remarks) {
  ARROW_ASSIGN_OR_RAISE(Totals totals, FindTotals(replay));
  std::string examples;
  for (const auto& [row, label] : totals.with_sum) {
    examples += fmt::format("{} {}{} {}", examples.empty() ? ", such as" : ",",
                            label.empty() ? "" : Quoted(label) + " in ", UnitOf(place), row);
  }
  remarks.AddCount(Severity::kNote, place,
                   {"--skip-totals leaves out ", std::ssize(totals.rows), examples},
                   "skipped totals");
  Place row_place = place;
  for (const Totals::Example& example : totals.without_sum) {
    row_place.row = example.row;
    remarks.Add(
        Severity::kWarning, row_place,
        fmt::format("--skip-totals leaves out {}, which has no sum of the rows above and may be "
                    "data; see --where and --skip-footer",
                    Named(example)));
  }
  for (const Totals::Example& example : totals.like_records) {
    row_place.row = example.row;
    remarks.Add(Severity::kWarning, row_place,
                fmt::format("--skip-totals leaves out {}, which holds the sum of other rows but "
                            "has no total's label, and may be data",
                            Named(example)));
  }
  for (const Totals::Example& example : totals.doubtful) {
    row_place.row = example.row;
    remarks.Add(
        Severity::kWarning, row_place,
        fmt::format("--skip-totals keeps {}, since its numbers do not show it to be a total; "
                    "--where can leave it out",
                    Named(example)));
  }
  return std::move(totals.rows);
}

Review::Review(std::vector<Row> top, bool seeks_totals)
    : top_(std::move(top)), seeks_totals_(seeks_totals) {
  if (top_.empty() || !seeks_totals) return;
  struct Column {
    size_t filled = 0;
    size_t texts = 0;
    size_t numbers = 0;
    double first = 0;
    double last = 0;
    bool rises = true;
  };
  std::vector<Column> columns;
  for (const Row& row : top_) {
    columns.resize(std::max<size_t>(columns.size(), row.cells.back().column + 1));
    scales_.resize(columns.size());
    for (const GridCell& cell : row.cells) {
      Column& column = columns[cell.column];
      ++column.filled;
      column.texts += cell.is_text() ? 1 : 0;
      if (cell.kind != Kind::kNumber) continue;
      if (column.numbers++ == 0) column.first = column.last = cell.number;
      column.rises = column.rises && cell.number >= column.last;
      column.last = cell.number;
      scales_[cell.column].sum += std::abs(cell.number);
      scales_[cell.column].largest = std::max(scales_[cell.column].largest, std::abs(cell.number));
    }
  }
  for (int32_t i = static_cast<int32_t>(columns.size()) - 1; i >= 0; --i) {
    const Column& column = columns[i];
    if (column.rises)
      scales_[i].growth = (column.last - column.first) / static_cast<double>(top_.size());
    if (column.filled > 0) first_column_ = column.filled == top_.size() ? i : -1;
    if (column.texts * 2 > column.filled) label_column_ = i;
  }
  has_vendors_ = std::ranges::any_of(top_, [this](const Row& row) {
    const GridCell* label = row.Find(label_column_);
    return label != nullptr && MayBeLabel(label->text);
  });
  // Values such as "true" or "Jan 5" start with a letter, as labels do.
  first_column_has_values_ = first_column_ >= 0 && first_column_ != label_column_ &&
                             std::ranges::none_of(top_, [](const Row& row) {
                               return StartsLikeWord(row.cells.front().text);
                             });
}

bool Review::DwarfsTop(const Row& row, const GridCell& cell) const {
  if (cell.kind != Kind::kNumber || cell.column >= std::ssize(scales_)) return false;
  const Scale& scale = scales_[cell.column];
  // Where a few top rows are far above the rest, their sum is the better bound.
  double least = std::min(kMinGrowthOfTotal * scale.largest, scale.sum);
  if (top_.size() < kFewTopRows) {
    // A later record may exceed the sum of so few rows by chance, but a total grows with the number
    // of rows above it.
    const auto above =
        static_cast<double>(std::min<int64_t>(row.number - top_.front().number, 100));
    least = scale.sum * std::max(1.0, above / 2 / static_cast<double>(top_.size()));
  }
  least += kMinGrowthOfTotal * scale.growth * static_cast<double>(row.number);
  return least > 0 && std::abs(cell.number) >= least;
}

void Review::Inspect(const Row& row) {
  if (row.cells.empty() || row.values() == 0) return;
  if (LeadingLabel(row) == Label::kPlain ||
      std::ranges::any_of(row.cells, [&](const GridCell& cell) { return DwarfsTop(row, cell); })) {
    suspects_total_ = true;
  }
}

bool Review::MayEndInTotal(std::span<const Row> last_rows) const {
  for (size_t i = 1; i < last_rows.size(); ++i) {
    const Row& row = last_rows[i];
    if (row.values() == 0) continue;
    // Amounts of both signs may have a small sum, so the row's shape counts too.
    const GridCell* first = row.Find(first_column_);
    const bool is_odd =
        first_column_ >= 0 && (first == nullptr || (first->is_text() && first_column_has_values()));
    const bool is_last = i + 1 == last_rows.size() || last_rows[i + 1].values() == 0;
    if (LeadingLabel(row) >= (is_last && !has_vendors_ ? Label::kMentions : Label::kEndsWith) ||
        (is_odd && is_last))
      return true;
    const auto large = std::ranges::count_if(row.cells, [&](const GridCell& cell) {
      const GridCell* above = last_rows[i - 1].Find(cell.column);
      const bool jumps = above == nullptr || std::abs(cell.number) > 3 * std::abs(above->number);
      return jumps && DwarfsTop(row, cell);
    });
    if (AreTooManyForChance(large, row, top_.size())) return true;
  }
  return false;
}

Totals Review::TotalsOfTop(int64_t last_row) const {
  if (!MayHoldTotal(top_)) return {};
  TotalsFinder finder;
  for (const Row& row : top_) {
    if (row.number <= last_row) finder.Add(row);
  }
  return std::move(finder).Finish(/*is_whole=*/last_row <= top_.back().number);
}

Status Review::Finish(std::span<const Row> last_rows, const Replay& replay, const Place& place,
                      Remarks& remarks) {
  if (top_.empty() || last_rows.empty()) return Status::OK();
  RemarkOnNotes(top_, last_rows, place, remarks);
  if (!seeks_totals_) return Status::OK();
  Totals totals = TotalsOfTop(last_rows.back().number);
  const bool is_suspect = !totals.rows.empty() || suspects_total_ || MayStartWithTotal(top_) ||
                          MayEndInTotal(last_rows);
  if (last_rows.back().number > top_.back().number && is_suspect) {
    if (replay) {
      ARROW_ASSIGN_OR_RAISE(totals, FindTotals(replay));
    } else if (totals.rows.empty()) {
      remarks.Add(Severity::kWarning, place,
                  "some rows may be totals, and are read as data; see --skip-totals");
    }
  }
  WarnOfTotals(totals, place, remarks);
  return Status::OK();
}

void RemarkOnBlankRow(const RepeatedHeader& header, std::span<const Row> records,
                      std::span<const Row> first_below, int64_t rows_below, const Place& place,
                      Remarks& remarks) {
  if (rows_below == 0) return;
  Remarks::RowCount text{"--stop-at-blank-row ends the table here, and leaves out ", rows_below,
                         " below"};
  const Row* record = FindRecordBelow(header, records, first_below);
  if (record != nullptr) {
    text.after +=
        fmt::format(", although {} {} looks like data; leave out the option to read those rows too",
                    UnitOf(place), record->number);
  }
  remarks.AddCount(record != nullptr ? Severity::kWarning : Severity::kNote, place, std::move(text),
                   "blank row");
}

void RemarkOnFooter(const Row* last_kept, const Row& first_skipped, size_t footer_rows, Place place,
                    Remarks& remarks) {
  const auto is_alike = [](const GridCell& one, const GridCell& other) {
    return one.column == other.column && one.is_text() == other.is_text();
  };
  place.row = first_skipped.number;
  if (last_kept == nullptr) {
    remarks.Add(Severity::kWarning, place, "--skip-footer leaves out all rows");
  } else if (!first_skipped.cells.empty() && LeadingLabel(first_skipped) == Label::kNone &&
             std::ranges::equal(last_kept->cells, first_skipped.cells, is_alike)) {
    remarks.Add(Severity::kWarning, place,
                "--skip-footer leaves out a row that looks like data; see --skip-totals");
  } else {
    remarks.Add(Severity::kNote, place,
                fmt::format("--skip-footer leaves out {} from here on",
                            Counted(static_cast<int64_t>(footer_rows), "row")));
  }
}

}  // namespace rowferry::table
