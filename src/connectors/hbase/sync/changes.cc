#include "connectors/hbase/sync/changes.h"

#include <algorithm>
#include <ctime>

#include "connectors/hbase/sync/future_cells.h"
#include "core/text.h"
#include "wide_rows/names.h"

namespace rowferry::hbase {
namespace {

using wide::Cell;
using wide::CellKind;

/// Dated as the cell is, and not by the clock. So it hides all versions that were seen, and no
/// later put, also one in this same millisecond. FutureCells replaces one that is in the future.
Cell MarkerFor(const Cell& cell) {
  return {cell.family, cell.qualifier, "", cell.timestamp, CellKind::kColumnMarker};
}

}  // namespace

std::string Changes::ToString() const {
  return fmt::format("{} added, {} deleted; in other rows {} added, {} updated, {} deleted",
                     Counted(rows_added, "row"), rows_deleted, Counted(cells_added, "cell"),
                     cells_updated, cells_deleted);
}

std::span<const Cell> TakeColumn(std::span<const Cell>& cells) {
  size_t count = 1;
  while (count < cells.size() && CompareColumns(cells[0], cells[count]) == 0) ++count;
  return std::exchange(cells, cells.subspan(count)).first(count);
}

int64_t CountLater(std::span<const Cell> versions, int64_t timestamp) {
  return std::ranges::lower_bound(versions, timestamp, std::greater(), &Cell::timestamp) -
         versions.begin();
}

const Cell* FindVersion(std::span<const Cell> versions, int64_t timestamp) {
  const std::span<const Cell> rest = versions.subspan(CountLater(versions, timestamp));
  return !rest.empty() && rest.front().timestamp == timestamp ? rest.data() : nullptr;
}

bool IsSurplus(int64_t timestamp, std::span<const Cell> wanted) {
  return timestamp > wanted.back().timestamp && FindVersion(wanted, timestamp) == nullptr;
}

RowComparer::RowComparer(const Policy& policy, const DeleteScope& scope,
                         const Destination& destination)
    : policy_(policy),
      scope_(scope),
      destination_(destination),
      start_ms_(std::time(nullptr) * 1000) {}

void RowComparer::Compare(const wide::Row* wanted, const wide::Row* stored) {
  puts_.clear();
  markers_.clear();
  restored_.clear();
  if (wanted == nullptr) {
    DeleteRow(*stored);
  } else if (stored != nullptr) {
    CompareCells(*wanted, *stored);
  } else if (policy_.add_rows && !wanted->cells.empty()) {
    puts_.assign(wanted->cells.begin(), wanted->cells.end());
    ++changes_.rows_added;
  }
}

void RowComparer::DeleteRow(const wide::Row& stored) {
  for (std::span<const Cell> left = stored.cells; !left.empty();) {
    const Cell& cell = TakeColumn(left).front();
    if (!scope_.CoversRowPart(cell)) continue;
    if (!scope_.takes_whole_families()) {
      markers_.push_back(MarkerFor(cell));
    } else if (markers_.empty() || markers_.back().family != cell.family) {
      markers_.push_back({cell.family, "", "", cell.timestamp, CellKind::kFamilyMarker});
    } else {
      markers_.back().timestamp = std::max(markers_.back().timestamp, cell.timestamp);
    }
  }
  if (!markers_.empty()) ++changes_.rows_deleted;
}

void RowComparer::CompareCells(const wide::Row& wanted, const wide::Row& stored) {
  const bool may_delete =
      policy_.delete_values && !wanted.incomplete && scope_.keys().Contains(wanted.key);
  std::span<const Cell> ours = wanted.cells;
  std::span<const Cell> theirs = stored.cells;
  while (!ours.empty() || !theirs.empty()) {
    int order = ours.empty() ? 1 : -1;
    if (!ours.empty() && !theirs.empty()) order = CompareColumns(ours.front(), theirs.front());
    if (order == 0 && ours.front().timestamp != wide::kNoTimestamp) {
      Restore(TakeColumn(ours), TakeColumn(theirs), may_delete);
    } else if (order == 0) {
      Update(wanted.key, TakeColumn(ours), TakeColumn(theirs).front());
    } else if (order < 0) {
      const std::span<const Cell> versions = TakeColumn(ours);
      if (!policy_.add_values) continue;
      puts_.insert(puts_.end(), versions.begin(), versions.end());
      ++changes_.cells_added;
    } else if (const Cell& cell = TakeColumn(theirs).front();
               may_delete && scope_.CoversValue(cell)) {
      markers_.push_back(MarkerFor(cell));
      ++changes_.cells_deleted;
    }
  }
}

void RowComparer::Update(std::string_view key, std::span<const Cell> versions, const Cell& stored) {
  if (!policy_.update_values || versions.front().value == stored.value) return;
  if (wide::IsBinary(stored.value) && !wide::IsBinary(versions.front().value)) {
    destination_.context().Tally(
        Severity::kWarning,
        "binary cells that text replaces (see --out-binary, and --type NAME=binary for Base64)",
        PlaceOfCell(key, stored));
  }
  const size_t newest = puts_.size();
  puts_.insert(puts_.end(), versions.begin(), versions.end());
  ++changes_.cells_updated;
  // The server's clock may not have passed a recent cell yet. FutureCells sees to later ones.
  if (stored.timestamp >= start_ms_ && stored.timestamp <= MillisecondsSince1970()) {
    puts_[newest].timestamp = stored.timestamp + 1;
  }
}

void RowComparer::Restore(std::span<const Cell> versions, std::span<const Cell> stored,
                          bool may_delete) {
  if (!policy_.update_values) return;
  const bool replaces = may_delete && scope_.CoversValue(stored.front()) &&
                        std::ranges::any_of(stored, [&](const Cell& cell) {
                          return IsSurplus(cell.timestamp, versions);
                        });
  const int64_t kept = destination_.KeptVersions(stored.front().family);
  const bool differs = std::ranges::any_of(versions, [&](const Cell& cell) {
    if (const Cell* same = FindVersion(stored, cell.timestamp)) return same->value != cell.value;
    return &cell == versions.data() || CountLater(stored, cell.timestamp) < kept;
  });
  if (!replaces && !differs) return;
  puts_.insert(puts_.end(), versions.begin(), versions.end());
  if (replaces) restored_.insert(restored_.end(), versions.begin(), versions.end());
  ++changes_.cells_updated;
}

}  // namespace rowferry::hbase
