#include "table/header_seeker.h"

#include <algorithm>

#include "core/letter_case.h"
#include "core/text.h"
#include "table/body.h"

namespace rowferry::table {
namespace {

constexpr size_t kRowsKeptAboveNames = 9;
constexpr size_t kMaxFormRows = 12;

/// Whether the first of `rows` has a run of like records directly below it.
bool HeadsRecords(std::span<const Row> rows) {
  constexpr size_t kRecords = 2;
  if (rows.size() <= kRecords || rows.front().values() > 0) return false;
  const auto records = rows.subspan(1, kRecords);
  const Body body(records);
  return std::ranges::none_of(records, &Row::follows_gap) && body.typed_columns() > 0 &&
         body.is_uniform();
}

}  // namespace

HeaderSeeker::HeaderSeeker(const Settings& settings)
    : height_(std::max<int64_t>(static_cast<int64_t>(settings.header_height), 1)),
      nearest_lacks_(settings.header_names) {
  names_.reserve(settings.header_names.size());
  for (const std::string& typed : settings.header_names) {
    Name& name = names_.emplace_back(typed, std::vector{FoldName(typed)});
    for (const std::string& pair : settings.renamings) {
      const size_t equals = pair.rfind('=');
      if (equals == 0 || FoldName(pair.substr(equals + 1)) != name.folded.front()) continue;
      name.folded.push_back(FoldName(pair.substr(0, equals)));
    }
  }
}

bool HeaderSeeker::NoteNames(const Row& row) {
  bool has_name = false;
  for (const GridCell& cell : row.cells) {
    const std::string folded = FoldName(cell.text);
    for (Name& name : names_) {
      if (!std::ranges::contains(name.folded, folded)) continue;
      name.last_row = row.number;
      name.last_index = rows_;
      has_name = true;
    }
  }
  return has_name;
}

std::vector<std::string> HeaderSeeker::MissingNames() const {
  std::vector<std::string> missing;
  for (const Name& name : names_) {
    if (name.last_index < 0 || rows_ - name.last_index > height_) missing.push_back(name.typed);
  }
  return missing;
}

bool HeaderSeeker::MayBeFormLine(const Row& row) const {
  if (row.cells.size() != 2 * names_.size()) return false;
  for (size_t i = 0; i < row.cells.size(); i += 2) {
    const std::string folded = FoldName(row.cells[i].text);
    const auto is_meant = [&](const Name& name) {
      return std::ranges::contains(name.folded, folded);
    };
    if (std::ranges::none_of(names_, is_meant)) return false;
  }
  return true;
}

bool HeaderSeeker::Add(const Row& row) {
  if (row.cells.empty()) return false;
  recent_.push_back(row.number);
  if (recent_.size() > kRowsKeptAboveNames + 1) recent_.pop_front();
  const bool has_name = NoteNames(row);
  ++rows_;
  if (has_name) {
    std::vector<std::string> missing = MissingNames();
    if (missing.empty() && row.filled() > found_width_) {
      found_ = {.first_row = std::ranges::min_element(names_, {}, &Name::last_row)->last_row,
                .last_row = row.number,
                .top_row = recent_.front(),
                .rows_above_top = rows_ - std::ssize(recent_)};
      found_width_ = row.filled();
      from_found_.clear();
      // "Account | 4000" in a form gives way to a wider row with that name shortly below.
      if (!MayBeFormLine(row)) return true;
    } else if (missing.size() < nearest_lacks_.size()) {
      nearest_row_ = row.number;
      nearest_lacks_ = std::move(missing);
      nearest_texts_.clear();
      for (const GridCell& cell : row.cells) nearest_texts_.push_back(cell.text);
    }
  }
  if (!found_) return false;
  from_found_.push_back(row);
  return from_found_.size() > kMaxFormRows || HeadsRecords(from_found_);
}

int64_t HeaderSeeker::first_needed_row() const {
  if (found_) return found_->top_row;
  return recent_.empty() ? 0 : recent_.front();
}

Result<NamedHeader> HeaderSeeker::Finish(Place place) const {
  if (found_) return *found_;
  if (nearest_row_ == 0) {
    return DataError("--header-with: no cell holds {}{}", names_.size() > 1 ? "any of " : "",
                     QuotedList(nearest_lacks_))
        .At(place)
        .Remedy("give names that the header has; letter case and extra spaces do not matter");
  }
  place.row = nearest_row_;
  const std::string similar = Nearest(nearest_lacks_.front(), nearest_texts_);
  return DataError("--header-with: no row has all the names; this one comes closest, but lacks {}",
                   QuotedList(nearest_lacks_))
      .At(place)
      .Remedy(similar.empty()
                  ? "name fewer columns, or pass --header-height if the names lie in several rows"
                  : fmt::format("did you mean {}?", Quoted(similar)));
}

bool FailedForMissingHeader(const Status& status) {
  return !status.ok() && Error::From(status).cause.starts_with("--header-with: no ");
}

}  // namespace rowferry::table
