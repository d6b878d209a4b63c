#include "connectors/hbase/sync/changes.h"

#include <algorithm>
#include <ctime>

#include "connectors/hbase/sync/future_cells.h"
#include "connectors/hbase/sync/history.h"
#include "core/base64.h"
#include "core/text.h"
#include "types/types.h"
#include "wide_rows/names.h"

namespace rowferry::hbase {
namespace {

using wide::KeyValue;
using wide::KeyValueType;

/// Makes a delete marker with the cell's own timestamp, not the clock's. It thus hides all versions
/// that were seen and no later put, even one in the same millisecond. FutureCells replaces a marker
/// that is in the future.
KeyValue MarkerFor(const KeyValue& cell) {
  return {cell.family, cell.qualifier, "", cell.timestamp, KeyValueType::kColumnMarker};
}

/// Four digits, or eight, are valid Base64 too.
bool IsTypedNumber(std::string_view decoded, const wide::FieldEncoder& encoder) {
  return encoder.has_found_type && encoder.exported_type && IsBytes(encoder.exported_type->id()) &&
         !decoded.empty() && std::ranges::all_of(ToBase64(decoded), IsDigit);
}

}  // namespace

std::string Changes::ToString() const {
  return fmt::format("{} added, {} deleted; in other rows {} added, {} updated, {} deleted",
                     Counted(rows_added, "row"), rows_deleted, Counted(cells_added, "cell"),
                     cells_updated, cells_deleted);
}

void Changes::Add(const Changes& more) {
  rows_added += more.rows_added;
  cells_added += more.cells_added;
  cells_updated += more.cells_updated;
  cells_deleted += more.cells_deleted;
  rows_deleted += more.rows_deleted;
}

Depth SyncJob::depth() const {
  if (guard && guard->protects_changes()) return Depth::kRaw;
  return maker.has_timestamps() ? Depth::kAllVersions : Depth::kNewest;
}

std::span<const KeyValue> TakeColumn(std::span<const KeyValue>& cells) {
  size_t count = 1;
  while (count < cells.size() && CompareColumns(cells[0], cells[count]) == 0) ++count;
  return std::exchange(cells, cells.subspan(count)).first(count);
}

int64_t CountLater(std::span<const KeyValue> versions, int64_t timestamp) {
  return std::ranges::lower_bound(versions, timestamp, std::greater(), &KeyValue::timestamp) -
         versions.begin();
}

const KeyValue* FindVersion(std::span<const KeyValue> versions, int64_t timestamp) {
  const std::span<const KeyValue> rest = versions.subspan(CountLater(versions, timestamp));
  return !rest.empty() && rest.front().timestamp == timestamp ? rest.data() : nullptr;
}

bool IsSurplus(int64_t timestamp, std::span<const KeyValue> wanted) {
  return timestamp > wanted.back().timestamp && FindVersion(wanted, timestamp) == nullptr;
}

RowComparer::RowComparer(SyncJob& job, const Destination& destination)
    : policy_(job.policy),
      scope_(job.scope),
      maker_(job.maker),
      guard_(job.guard ? &*job.guard : nullptr),
      destination_(destination),
      reads_raw_(job.depth() == Depth::kRaw),
      start_ms_(std::time(nullptr) * 1000) {}

Status RowComparer::Compare(const wide::Row* wanted, const wide::Row* stored) {
  puts_.clear();
  markers_.clear();
  restored_.clear();
  wide::Row shown = stored != nullptr ? *stored : wide::Row();
  std::vector<KeyValue> visible;
  if (reads_raw_) {
    raw_ = shown.cells;
    visible = VisibleCells(raw_);
    shown.cells = visible;
  }
  if (wanted == nullptr) return DeleteRow(shown);
  if (!shown.cells.empty()) return CompareCells(*wanted, shown);
  if (policy_.add_rows && !wanted->cells.empty()) AddRow(*wanted);
  return Status::OK();
}

bool RowComparer::WasDeleted(const KeyValue& wanted) const {
  return !raw_.empty() && guard_->WasDeleted(wanted, raw_, maker_.EncoderOf(wanted));
}

void RowComparer::AddRow(const wide::Row& wanted) {
  if (std::ranges::any_of(wanted.cells,
                          [this](const KeyValue& cell) { return WasDeleted(cell); }) &&
      !guard_->AddDeletedRow({.key = wide::Escape(wanted.key)})) {
    return;
  }
  puts_.assign(wanted.cells.begin(), wanted.cells.end());
  ++changes_.rows_added;
}

Status RowComparer::DeleteRow(const wide::Row& stored) {
  const bool whole_families =
      scope_.takes_whole_families() && (guard_ == nullptr || guard_->takes_whole_families());
  bool has_newer = false;
  bool has_older = false;
  for (std::span<const KeyValue> left = stored.cells; !left.empty();) {
    const KeyValue& cell = TakeColumn(left).front();
    if (!scope_.CoversRowPart(cell)) continue;
    if (guard_ != nullptr && !guard_->Covers(stored.key, cell)) continue;
    (guard_ != nullptr && guard_->IsNewer(cell) ? has_newer : has_older) = true;
    if (guard_ != nullptr && !guard_->protects_changes()) guard_->NoteUndone(stored.key, cell);
    if (!whole_families) {
      markers_.push_back(MarkerFor(cell));
    } else if (markers_.empty() || markers_.back().family != cell.family) {
      markers_.push_back({cell.family, "", "", cell.timestamp, KeyValueType::kFamilyMarker});
    } else {
      markers_.back().timestamp = std::max(markers_.back().timestamp, cell.timestamp);
    }
  }
  if (markers_.empty()) return Status::OK();
  if (has_newer) {
    markers_.clear();
    // A cell older than the export shows that the export had this row, so the user deleted the row
    // from the export.
    const Place place{.key = wide::Escape(stored.key)};
    has_older ? guard_->AddConflict(place) : guard_->Spare(place);
    return Status::OK();
  }
  if (guard_ != nullptr && !maker_.KeySurvives(stored.key)) {
    return DataError("the export gave this key a type that spells it otherwise")
        .At({.key = wide::Escape(stored.key)})
        .Remedy("export again, without a --type for the key");
  }
  ++changes_.rows_deleted;
  return Status::OK();
}

Status RowComparer::CompareCells(const wide::Row& wanted, const wide::Row& stored) {
  if (guard_ != nullptr) guard_->NoteSharedRow();
  const bool may_delete =
      policy_.delete_values && !wanted.incomplete && scope_.keys().Contains(wanted.key);
  std::span<const KeyValue> ours = wanted.cells;
  std::span<const KeyValue> theirs = stored.cells;
  while (!ours.empty() || !theirs.empty()) {
    int order = ours.empty() ? 1 : -1;
    if (!ours.empty() && !theirs.empty()) order = CompareColumns(ours.front(), theirs.front());
    if (order == 0 && ours.front().timestamp != wide::kNoTimestamp) {
      Restore(TakeColumn(ours), TakeColumn(theirs), may_delete);
    } else if (order == 0) {
      ARROW_RETURN_NOT_OK(Update(wanted.key, TakeColumn(ours), TakeColumn(theirs).front()));
    } else if (order < 0) {
      const std::span<const KeyValue> versions = TakeColumn(ours);
      if (!policy_.add_values) continue;
      if (WasDeleted(versions.front())) {
        guard_->AddConflict(PlaceOfCell(wanted.key, versions.front()));
        continue;
      }
      puts_.insert(puts_.end(), versions.begin(), versions.end());
      ++changes_.cells_added;
    } else if (const KeyValue& cell = TakeColumn(theirs).front();
               may_delete && scope_.CoversValue(cell)) {
      DeleteValue(wanted.key, cell);
    }
  }
  return Status::OK();
}

void RowComparer::DeleteValue(std::string_view key, const KeyValue& stored) {
  if (guard_ != nullptr) {
    if (!guard_->Covers(key, stored) || maker_.ComesBackAsNull(stored)) return;
    if (guard_->IsNewer(stored)) {
      guard_->Spare(PlaceOfCell(key, stored));
      return;
    }
    guard_->NoteUndone(key, stored);
  }
  markers_.push_back(MarkerFor(stored));
  ++changes_.cells_deleted;
}

/// Guards against overwriting bytes with text: a file that records neither types nor encodings
/// gives every value back as text.
Status RowComparer::CheckKeepsEncoding(std::string_view key, const KeyValue& wanted,
                                       const KeyValue& stored) const {
  std::string decoded;
  const bool is_base64 = FromExactBase64(wanted.value, decoded) && decoded == stored.value;
  if (!is_base64 && (!wide::IsBinary(stored.value) || wide::IsBinary(wanted.value))) {
    return Status::OK();
  }
  const wide::FieldEncoder* encoder = maker_.EncoderOf(wanted);
  if (encoder == nullptr || !encoder->has_found_type || encoder->exported_type ||
      (!is_base64 && policy_.overwrites)) {
    return Status::OK();
  }
  return DataError("the cell's bytes would be replaced by {}",
                   is_base64 ? "their own Base64" : "text")
      .At(PlaceOfCell(key, stored))
      .Remedy(
          "declare the column: --type NAME=binary for Base64, its type and --out-binary for "
          "Java's encoding, or --type NAME=string if text is meant");
}

Status RowComparer::Update(std::string_view key, std::span<const KeyValue> versions,
                           const KeyValue& stored) {
  const KeyValue& wanted = versions.front();
  if (!policy_.update_values || wanted.value == stored.value) return Status::OK();
  const wide::FieldEncoder* encoder = maker_.exports().empty() ? nullptr : maker_.EncoderOf(wanted);
  if (encoder != nullptr && encoder->IsUnedited(stored.value, wanted.value)) return Status::OK();
  if (guard_ != nullptr && guard_->IsNewer(stored)) {
    guard_->AddConflict(PlaceOfCell(key, stored));
    return Status::OK();
  }
  ARROW_RETURN_NOT_OK(CheckKeepsEncoding(key, wanted, stored));
  if (encoder != nullptr && IsTypedNumber(wanted.value, *encoder)) {
    return DataError("the column was exported as Base64, and the cell now holds a number")
        .At(PlaceOfCell(key, stored))
        .Remedy(std::string(wide::kBase64Remedy));
  }
  if (guard_ != nullptr) guard_->NoteUndone(key, stored);
  const size_t newest = puts_.size();
  puts_.insert(puts_.end(), versions.begin(), versions.end());
  ++changes_.cells_updated;
  // The server's clock may not have passed a recent cell's timestamp yet, so the put gets a later
  // one. FutureCells handles cells in the future.
  if (stored.timestamp >= start_ms_ && stored.timestamp <= MillisecondsSince1970()) {
    puts_[newest].timestamp = stored.timestamp + 1;
  }
  return Status::OK();
}

void RowComparer::Restore(std::span<const KeyValue> versions, std::span<const KeyValue> stored,
                          bool may_delete) {
  if (!policy_.update_values) return;
  const bool replaces = may_delete && scope_.CoversValue(stored.front()) &&
                        std::ranges::any_of(stored, [&](const KeyValue& cell) {
                          return IsSurplus(cell.timestamp, versions);
                        });
  const int64_t kept = destination_.KeptVersions(stored.front().family);
  const bool differs = std::ranges::any_of(versions, [&](const KeyValue& cell) {
    if (const KeyValue* same = FindVersion(stored, cell.timestamp))
      return same->value != cell.value;
    return &cell == versions.data() || CountLater(stored, cell.timestamp) < kept;
  });
  if (!replaces && !differs) return;
  puts_.insert(puts_.end(), versions.begin(), versions.end());
  if (replaces) restored_.insert(restored_.end(), versions.begin(), versions.end());
  ++changes_.cells_updated;
}

}  // namespace rowferry::hbase
