#include "table/totals.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/text.h"

namespace rowferry::table {
namespace {

constexpr double kEnoughPoints = 5;
constexpr double kPointsForDoubt = 4;
// A number this large is an id or a time, and a double has too few digits to check its sums.
constexpr double kMinId = 1e15;
constexpr size_t kMaxExamples = 5;
constexpr size_t kMaxStarts = 48;
constexpr size_t kMaxRecentRows = 100;
constexpr size_t kMaxRecentCells = 100'000;
constexpr size_t kMaxPending = 6;
constexpr size_t kMaxTentative = 10'000;

struct Digits {
  double count = 0;  ///< A zero at the end counts half, because people like round numbers.
  double unit = 1;   ///< Is the value of the last decimal place.
};

Digits DigitsOf(double number) {
  Digits digits;
  double scaled = std::abs(number);
  while (digits.unit > 1e-6 && std::abs(scaled - std::round(scaled)) > 1e-9 * scaled) {
    scaled *= 10;
    digits.unit /= 10;
  }
  scaled = std::clamp(std::round(scaled), 1.0, 1e15);
  digits.count = std::floor(std::log10(scaled)) + 1;
  for (auto whole = static_cast<int64_t>(scaled); whole % 10 == 0; whole /= 10) digits.count -= 0.5;
  return digits;
}

void AddExample(std::vector<Totals::Example>& examples, const Totals::Example& example) {
  examples.insert(std::ranges::upper_bound(examples, example.row, {}, &Totals::Example::row),
                  example);
  if (examples.size() > kMaxExamples) examples.pop_back();
}

}  // namespace

// This is Knuth's two-sum, which gives the exact error of an addition.
void TotalsFinder::PreciseSum::operator+=(double number) {
  const double sum = rounded + number;
  const double added = sum - rounded;
  error += (rounded - (sum - added)) + (number - added);
  rounded = sum;
}

TotalsFinder::PreciseSum TotalsFinder::PreciseSum::operator-(PreciseSum other) const {
  PreciseSum difference{rounded, error - other.error};
  difference -= other.rounded;
  return difference;
}

const TotalsFinder::ColumnSum& TotalsFinder::Sums::Of(int32_t column) const {
  static const ColumnSum kNothing;
  return column < std::ssize(columns) ? columns[column] : kNothing;
}

void TotalsFinder::Sums::Add(const Entry& entry, double sign) {
  columns.resize(std::max<size_t>(columns.size(), entry.values.back().column + 1));
  for (const Value& value : entry.values) {
    if (value.kind != Kind::kNumber || value.number == 0) continue;
    ColumnSum& column = columns[value.column];
    column.sum += sign * value.number;
    column.magnitude += sign * std::abs(value.number);
    column.addends += static_cast<int64_t>(sign);
  }
  rows += static_cast<int64_t>(sign);
}

std::optional<double> TotalsFinder::PointsForSums(const Entry& entry, const Sums& start,
                                                  const Sums& end, bool omits_tentative) {
  const int64_t rows = std::abs(end.rows - start.rows);
  const bool stands_out = entry.is_odd || entry.label != Label::kNone;
  const bool may_have_one_part =
      entry.label_leads || (entry.is_odd && !entry.has_moment && start.follows_total);
  if (rows < (may_have_one_part ? 1 : 2)) return std::nullopt;

  double points = 0;
  double for_copies = 0;
  double previous = 0;
  int sums = 0;
  int others = 0;
  int zeros = 0;
  for (const Value& value : entry.values) {
    if (value.kind != Kind::kNumber) continue;
    const ColumnSum& before = start.Of(value.column);
    const ColumnSum& after = end.Of(value.column);
    PreciseSum gained = after.sum - before.sum;
    if (omits_tentative) gained = gained - (after.tentative - before.tentative);
    const double gain = gained.value();
    const int64_t addends =
        after.addends - before.addends -
        (omits_tentative ? after.tentative_addends - before.tentative_addends : 0);
    // The total was summed in doubles, and may have been printed with 15 digits.
    const double noise =
        ((1e-14 + (1e-16 * static_cast<double>(addends))) * (after.magnitude - before.magnitude)) +
        (1e-18 * after.magnitude);
    const double size = std::abs(value.number);
    const double error = std::abs(gain - value.number);
    if (size == 0 && error <= noise) ++zeros;
    if (size == 0 || size >= kMinId) continue;
    // Published figures are rounded one by one, so a labelled total may be a little off.
    if (error > noise && (!stands_out || error > 0.002 * size)) {
      // A share or a rate has no sum.
      others += size >= 1 ? 1 : 0;
      continue;
    }
    const Digits digits = DigitsOf(value.number);
    if (error > noise + (digits.unit * static_cast<double>(entry.label_leads ? rows + 1 : 1) / 2)) {
      ++others;
      continue;
    }
    sums += addends > 1 || rows == 1 || entry.label_leads ? 1 : 0;
    if (addends >= (stands_out ? 1 : 2) && value.number != previous) {
      const double lost = error > noise + digits.unit / 2 ? std::log10(2 * error / digits.unit) : 0;
      (addends == 1 ? for_copies : points) += std::max(digits.count - lost, 0.5);
      previous = value.number;
    }
  }
  // Among many columns, some agree by chance.
  if (others > sums * (entry.label == Label::kPlain ? 8 : 3)) return std::nullopt;
  // A sum of one number is a copy, and records often repeat a code or a price.
  points += std::min(for_copies, entry.label_leads || rows == 1 ? 3.0 : 0.5);
  if (points == 0) {
    return zeros == entry.numbers && entry.label_leads ? std::optional(1.0) : std::nullopt;
  }
  if (rows == 1)
    return entry.is_odd || others == 0 ? std::optional(points - 1 - others) : std::nullopt;
  // A vendor's record has an invoice number or a price of its own.
  const int weight = entry.label == Label::kMentions && !entry.is_odd ? 2 : 1;
  return points + (rows > 2 ? 1 : 0) - (weight * std::min(others, stands_out ? 2 : 4));
}

double TotalsFinder::PointsForKinds(const Entry& entry) const {
  double points = (entry.is_odd ? 3 : 0) - (entry.has_moment ? 2 : 0);
  if (entry.label == Label::kPlain || (entry.label == Label::kEndsWith && entry.label_leads)) {
    return points + 5;
  }
  if (entry.label != Label::kNone) return points + (entry.label_leads ? 4 : 2);
  // A full row without any text has no place for a label, not even for an unknown one.
  if (entry.texts == 0 && !entry.is_odd) points -= 1;
  // The more places a sum may start at, the likelier one agrees by chance.
  return points - std::log10(1 + (static_cast<double>(guessed_starts_) / 4));
}

std::optional<TotalsFinder::Match> TotalsFinder::BestMatch(const Entry& entry) const {
  const bool tries_all = entry.is_odd || entry.label != Label::kNone || follows_sum_;
  std::optional<Match> best;
  bool has_tried_total = false;
  for (size_t i = starts_.size(); i-- > 0;) {
    const Sums& start = starts_[i];
    const bool is_last_total = start.follows_total && !std::exchange(has_tried_total, true);
    if (!tries_all && i > 0 && i + 2 < starts_.size() && !is_last_total) continue;
    const bool has_tentative =
        !tentative_.empty() && tentative_.back().example.row > start.last_row;
    for (const bool omits_tentative : {false, true}) {
      if (omits_tentative && !has_tentative) continue;
      std::optional<double> points = PointsForSums(entry, start, sums_, omits_tentative);
      if (!points) continue;
      // A total of totals, or the next of a series of totals, is no accident.
      const bool counts_sums_twice = has_tentative && !omits_tentative && tentative_.back().has_sum;
      if (follows_sum_ && !counts_sums_twice && sums_.rows - start.rows > 1) *points += 1.5;
      if (start.follows_total) *points += 1;
      if (!best || *points > best->points) best = Match{*points, i, omits_tentative};
    }
  }
  if (entry.label_leads) {
    const std::optional<double> points = PointsForAnyRun(entry);
    if (points && (!best || *points > best->points)) best = Match{*points, starts_.size()};
  }
  if (const std::optional<double> points = PointsForBalance(entry);
      points && (!best || *points > best->points)) {
    best = Match{*points, starts_.size()};
  }
  return best;
}

std::optional<double> TotalsFinder::PointsForBalance(const Entry& entry) const {
  constexpr int64_t kMaxLooseRows = 3;
  if (last_totals_.empty() || entry.values.empty() ||
      sums_.rows - last_totals_.back().start.rows > kMaxLooseRows)
    return std::nullopt;
  const Sums nothing;
  std::optional<double> best;
  for (const PlacedRow& total : last_totals_) {
    if (total.start.rows >= sums_.rows) continue;
    // All rows since that total are costs, or else only those of the last group.
    for (const bool are_all_costs : {true, false}) {
      Sums balance = sums_;
      for (int32_t i = 0; i < std::ssize(balance.columns); ++i) {
        ColumnSum& column = balance.columns[i];
        column.sum =
            are_all_costs ? total.start.Of(i).sum - column.sum : column.sum - total.start.Of(i).sum;
        column.addends -= total.start.Of(i).addends;
      }
      balance.Add(total.entry, 1);
      for (const Value& cost : last_totals_.back().entry.values) {
        if (are_all_costs || cost.kind != Kind::kNumber ||
            cost.column >= std::ssize(balance.columns))
          continue;
        balance.columns[cost.column].sum -= 2 * cost.number;
      }
      balance.rows = 2;
      best = std::max(best, PointsForSums(entry, nothing, balance, false));
    }
  }
  // A row of totals may be followed by the sum of its own numbers.
  if (const PlacedRow& last = last_totals_.back(); entry.is_odd && entry.numbers == 1 &&
                                                   last.entry.numbers > 1 &&
                                                   last.start.rows == sums_.rows) {
    Sums across{.columns = std::vector<ColumnSum>(entry.values.back().column + 1), .rows = 2};
    ColumnSum& column =
        across.columns[std::ranges::find(entry.values, Kind::kNumber, &Value::kind)->column];
    for (const Value& value : last.entry.values) {
      if (value.kind != Kind::kNumber) continue;
      column.sum += value.number;
      column.magnitude += std::abs(value.number);
      ++column.addends;
    }
    best = std::max(best, PointsForSums(entry, nothing, across, false));
  }
  if (best) *best += follows_sum_ ? 2 : 1;
  return best;
}

std::optional<double> TotalsFinder::PointsForAnyRun(const Entry& entry) const {
  const Sums nothing;
  Sums run;
  for (const Entry& above : recent_ | std::views::reverse) {
    run.Add(above, 1);
    if (run.rows < 2) continue;
    const std::optional<double> points = PointsForSums(entry, nothing, run, false);
    // The run may start at any row, so its length is no evidence.
    if (points && *points >= 2) return *points - (run.rows > 2 ? 3 : 2);
  }
  return std::nullopt;
}

bool TotalsFinder::IsOdd(const Entry& entry) const {
  if (data_rows_ == 0) return false;
  const auto is_usual = [this](int64_t count) { return count * 20 >= data_rows_ * 19; };
  auto value = entry.values.begin();
  for (int32_t column = 0; column < std::ssize(usage_); ++column) {
    while (value != entry.values.end() && value->column < column) ++value;
    const bool is_filled = value != entry.values.end() && value->column == column;
    if (!is_filled && is_usual(usage_[column].filled)) return true;
    if (is_filled && value->kind == Kind::kText && is_usual(usage_[column].values)) return true;
  }
  return false;
}

void TotalsFinder::Add(const Row& row) {
  const auto is_number = [](const GridCell& cell) {
    return cell.kind == Kind::kNumber && std::isfinite(cell.number);
  };
  if (std::ranges::none_of(row.cells, is_number)) {
    met_heading_ = true;
    return;
  }
  Entry entry{.example = {.row = row.number},
              .starts_group = std::exchange(met_heading_, false) || row.follows_gap};
  entry.values.reserve(row.cells.size());
  bool is_after_number = false;
  for (const GridCell& cell : row.cells) {
    const bool is_broken = cell.kind == Kind::kNumber && !is_number(cell);
    entry.values.push_back({cell.column, is_broken ? Kind::kMissing : cell.kind, cell.number});
    entry.has_moment = entry.has_moment || cell.kind == Kind::kMoment;
    entry.numbers += is_number(cell) ? 1 : 0;
    is_after_number = is_after_number || cell.is_value();
    if (!cell.is_text()) continue;
    const bool is_first = entry.texts++ == 0;
    const Label label = is_first || MayBeLabel(Trim(cell.text)) ? LabelOf(cell.text) : Label::kNone;
    if (is_first || label > entry.label) entry.example.label = Trim(cell.text).substr(0, 200);
    if (label <= entry.label) continue;
    entry.label = label;
    // In "Food | Total" the first text names the group, as it does in the row above.
    const bool follows_group = label == Label::kPlain && entry.texts == 2 && held_ &&
                               row.cells.front().is_text() &&
                               held_->example.label == Trim(row.cells.front().text);
    entry.label_leads = (is_first || follows_group) && !is_after_number;
  }
  if (held_) Classify(*std::move(held_), /*is_last=*/false, entry.starts_group);
  held_ = std::move(entry);
}

TotalsFinder::Entry TotalsFinder::WithoutSeries(Entry entry, const Entry& first,
                                                const Entry& second) {
  if (entry.label_leads || (entry.label != Label::kNone && (entry.is_odd || entry.numbers == 1)))
    return entry;
  const auto has_thirds = [](const Entry& other, int thirds, const Value& value) {
    const auto part = std::ranges::lower_bound(other.values, value.column, {}, &Value::column);
    return part != other.values.end() && part->column == value.column &&
           std::abs((3 * part->number / thirds) - value.number) <= 1e-9 * std::abs(value.number);
  };
  entry.numbers -= static_cast<int32_t>(std::erase_if(entry.values, [&](const Value& value) {
    // Three equal numbers above a row with empty cells are more likely its parts than a series.
    return value.kind == Kind::kNumber && has_thirds(first, 1, value) &&
           (!entry.is_odd || has_thirds(second, 2, value));
  }));
  return entry;
}

void TotalsFinder::Classify(Entry entry, bool is_last, bool ends_group) {
  if (entry.starts_group && sums_.rows > starts_.back().rows) {
    AddStart(/*follows_total=*/false);
    ++guessed_starts_;
  }
  entry.is_odd = IsOdd(entry);
  std::optional<Match> match = BestMatch(entry);
  if (match && recent_.size() >= 2) {
    match = BestMatch(WithoutSeries(entry, recent_[recent_.size() - 2], recent_.back()));
  }
  double points = match ? match->points + PointsForKinds(entry) : 0;
  if (match && (is_last || ends_group)) points += is_last ? 2 : 1;
  follows_sum_ = false;
  if (points >= kEnoughPoints) {
    if (match->omits_tentative) ConfirmTentative(Sums(starts_[match->start]));
    // The groups inside this one are closed.
    starts_.resize(std::min(starts_.size(), match->start + 1));
    if (entry.label == Label::kNone && !entry.is_odd && entry.texts > 0) {
      AddExample(totals_.like_records, entry.example);
    }
    Accept(entry, /*has_sum=*/true);
    return;
  }
  // A plain label is trusted in a row that is not a record, since that may hold counts, averages or
  // errors.
  const bool is_bare = entry.texts == 1 && !entry.has_moment;
  const bool is_total_by_label =
      entry.label_leads && data_rows_ > 0 &&
      ((entry.label == Label::kPlain && (entry.is_odd || (is_bare && is_last))) ||
       (entry.label == Label::kEndsWith && entry.is_odd && is_bare));
  const bool may_head = entry.label_leads || entry.is_odd || heads_to_try_ > 0;
  heads_to_try_ = std::max(heads_to_try_ - 1, 0);
  if (is_total_by_label) {
    Accept(entry, /*has_sum=*/false);
  } else {
    const bool has_sum = match && (entry.is_odd || match->points >= 2 || entry.numbers == 1);
    const bool is_tentative = has_sum || entry.label_leads;
    if (is_tentative && tentative_.size() < kMaxTentative) {
      tentative_.push_back(
          {entry.example, has_sum, entry.label_leads || points >= kPointsForDoubt});
    }
    // A row such as "Average" may stand between a total and the next group.
    const bool trails_total =
        entry.is_odd && starts_.back().follows_total && starts_.back().rows == sums_.rows;
    // Only a row that may head a group is needed again.
    Count(may_head ? Entry(entry) : std::exchange(entry, {}),
          is_tentative && tentative_.size() < kMaxTentative);
    follows_sum_ = has_sum;
    while (ResolvePending()) heads_to_try_ = 2;
    if (has_sum || trails_total) {
      AddStart(/*follows_total=*/false);
      ++guessed_starts_;
    }
  }
  if (!may_head) return;
  // The first row stays, since it may be the total of the whole table.
  if (pending_.size() == kMaxPending) pending_.erase(pending_.begin() + 1);
  pending_.push_back({std::move(entry), sums_, !is_total_by_label});
}

void TotalsFinder::Accept(const Entry& entry, bool has_sum) {
  totals_.rows.push_back(entry.example.row);
  AddExample(has_sum ? totals_.with_sum : totals_.without_sum, entry.example);
  sums_.last_row = entry.example.row;
  if (last_totals_.size() == kMaxPending) last_totals_.erase(last_totals_.begin());
  last_totals_.push_back({entry, sums_});
  recent_.clear();
  follows_sum_ = true;
  AddStart(/*follows_total=*/true);
}

void TotalsFinder::ConfirmTentative(const Sums& start) {
  for (; !tentative_.empty() && tentative_.back().example.row > start.last_row;
       tentative_.pop_back()) {
    const Tentative& row = tentative_.back();
    totals_.rows.push_back(row.example.row);
    AddExample(row.has_sum ? totals_.with_sum : totals_.without_sum, row.example);
  }
  for (int32_t i = 0; i < std::ssize(sums_.columns); ++i) {
    ColumnSum& column = sums_.columns[i];
    column.sum = column.sum - (column.tentative - start.Of(i).tentative);
    column.tentative = start.Of(i).tentative;
    column.addends -= column.tentative_addends - start.Of(i).tentative_addends;
    column.tentative_addends = start.Of(i).tentative_addends;
  }
  std::erase_if(pending_,
                [&start](const PlacedRow& one) { return one.entry.example.row > start.last_row; });
}

void TotalsFinder::Count(Entry entry, bool is_tentative) {
  sums_.Add(entry, 1);
  sums_.last_row = entry.example.row;
  usage_.resize(sums_.columns.size());
  for (const Value& value : entry.values) {
    if (!is_tentative) {
      ++usage_[value.column].filled;
      usage_[value.column].values += value.kind != Kind::kText ? 1 : 0;
    } else if (value.kind == Kind::kNumber) {
      sums_.columns[value.column].tentative += value.number;
      sums_.columns[value.column].tentative_addends += value.number != 0 ? 1 : 0;
    }
  }
  data_rows_ += is_tentative ? 0 : 1;
  recent_.push_back(std::move(entry));
  while (recent_.size() > kMaxRecentRows ||
         (recent_.size() > 3 && recent_.size() * usage_.size() > kMaxRecentCells)) {
    recent_.pop_front();
  }
}

std::optional<double> TotalsFinder::PointsForHead(const PlacedRow& head) const {
  const int64_t rows = sums_.rows - head.start.rows;
  if (rows < 2) return std::nullopt;
  const std::optional<double> points = PointsForSums(head.entry, head.start, sums_, false);
  if (!points || rows > 3 || std::ssize(recent_) < rows) return points;
  // A series may also count down, as in 3, 2, 1 or 3, 2, 1, 0.
  const auto below = recent_.end() - rows;
  return PointsForSums(WithoutSeries(head.entry, below[1], below[0]), head.start, sums_, false);
}

bool TotalsFinder::ResolvePending() {
  for (size_t i = pending_.size(); i-- > 0;) {
    const Entry& head = pending_[i].entry;
    const int64_t rows = sums_.rows - pending_[i].start.rows;
    const std::optional<double> points = PointsForHead(pending_[i]);
    // The run may end at any row, so its length is not evidence, but the position at its head is.
    const bool may_be_vendor = head.label == Label::kMentions && !head.is_odd;
    const double for_place = (rows > 2 ? 0 : 1) - (may_be_vendor ? 3 : 0);
    if (!points || *points + PointsForKinds(head) + for_place < kEnoughPoints) continue;

    const int64_t row = head.example.row;
    std::erase_if(totals_.without_sum,
                  [row](const Totals::Example& one) { return one.row == row; });
    AddExample(totals_.with_sum, head.example);
    if (pending_[i].is_counted) {
      totals_.rows.push_back(row);
      const bool was_tentative = std::erase_if(tentative_, [row](const Tentative& one) {
                                   return one.example.row == row;
                                 }) > 0;
      const auto take_out = [&](Sums& sums) {
        if (sums.last_row < row) return;
        sums.Add(head, -1);
        for (const Value& value : head.values) {
          if (!was_tentative || value.kind != Kind::kNumber || value.number == 0) continue;
          sums.columns[value.column].tentative -= value.number;
          --sums.columns[value.column].tentative_addends;
        }
      };
      take_out(sums_);
      std::ranges::for_each(starts_, take_out);
    }
    pending_.erase(pending_.begin() + static_cast<ptrdiff_t>(i), pending_.end());
    recent_.clear();
    return true;
  }
  return false;
}

void TotalsFinder::AddStart(bool follows_total) {
  if (starts_.size() > 1 && starts_.back().rows == sums_.rows) starts_.pop_back();
  // The first start stays, since it is the start of the whole table.
  if (starts_.size() == kMaxStarts) starts_.erase(starts_.begin() + 1);
  starts_.emplace_back(sums_).follows_total = follows_total;
}

Totals TotalsFinder::Finish(bool is_whole) && {
  if (held_) Classify(*std::move(held_), is_whole, /*ends_group=*/false);
  for (const Tentative& row : tentative_) {
    if (row.is_doubtful) AddExample(totals_.doubtful, row.example);
  }
  std::ranges::sort(totals_.rows);
  return std::move(totals_);
}

}  // namespace rowferry::table
