#include "workbook/writing/cells/cell_sorter.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <queue>

namespace rowferry::writing {
namespace {

constexpr int64_t kMinReadBytes = int64_t{4} << 10;
constexpr int64_t kTransferBytes = int64_t{256} << 10;

static_assert(std::is_trivially_copyable_v<CellRecord>);

bool Precedes(const CellRecord& a, const CellRecord& b) {
  return std::pair(a.position(), a.source_row) < std::pair(b.position(), b.source_row);
}

/// Replaces each text of `record`, always in the same order, with `change(text)`.
void ChangeTexts(CellRecord& record, const auto& change) {
  Cell& cell = record.placed.cell;
  if (cell.has_text()) cell.characters = change(cell.text()).data();
  for (std::string_view* text : {&record.placed.formula, &record.comment, &record.comment_author}) {
    if (!text->empty()) *text = change(*text);
  }
}

int64_t TextBytes(CellRecord record) {
  int64_t bytes = 0;
  ChangeTexts(record, [&](std::string_view text) {
    bytes += std::ssize(text);
    return text;
  });
  return bytes;
}

/// Reads a spilled run, in which each record is followed by its texts.
class RunReader {
 public:
  RunReader(const SpillFile& file, int64_t begin, int64_t end, int64_t read_bytes)
      : file_(file), offset_(begin), end_(end), read_bytes_(read_bytes) {}

  /// False at the end of the run.
  Result<bool> Advance() {
    if (used_ == buffer_.size() && offset_ == end_) return false;
    ARROW_RETURN_NOT_OK(Fill(sizeof(CellRecord)));
    std::memcpy(&record_, Take(sizeof(CellRecord)).data(), sizeof(CellRecord));
    ARROW_RETURN_NOT_OK(Fill(TextBytes(record_)));
    ChangeTexts(record_, [this](std::string_view stale) { return Take(stale.size()); });
    return true;
  }

  [[nodiscard]] const CellRecord& record() const { return record_; }

 private:
  Status Fill(int64_t wanted) {
    if (std::cmp_greater_equal(buffer_.size() - used_, wanted)) return Status::OK();
    buffer_.erase(0, std::exchange(used_, 0));
    const int64_t count = std::min(std::max(wanted, read_bytes_), end_ - offset_);
    buffer_.resize(buffer_.size() + count);
    return file_.ReadAt(std::exchange(offset_, offset_ + count), std::span(buffer_).last(count));
  }

  std::string_view Take(size_t size) {
    return std::string_view(buffer_).substr(std::exchange(used_, used_ + size), size);
  }

  const SpillFile& file_;
  int64_t offset_;
  int64_t end_;
  int64_t read_bytes_;
  std::string buffer_;
  size_t used_ = 0;
  CellRecord record_;
};

}  // namespace

Status CellSorter::Add(const CellRecord& record) {
  ChangeTexts(held_.emplace_back(record),
              [&](std::string_view text) { return held_texts_.Keep(text); });
  // A vector may have twice the room that it uses.
  held_bytes_ += 2 * int64_t{sizeof(CellRecord)} + TextBytes(record);
  return held_bytes_ < memory_bytes_ ? Status::OK() : SpillHeld();
}

Status CellSorter::Visit(const Visitor& visitor) {
  if (file_) {
    ARROW_RETURN_NOT_OK(SpillHeld());
    held_.shrink_to_fit();
    return MergeRuns(visitor);
  }
  SortHeld();
  for (const CellRecord& record : held_) ARROW_RETURN_NOT_OK(visitor(record));
  return Status::OK();
}

void CellSorter::SortHeld() {
  if (!std::ranges::is_sorted(held_, Precedes)) std::ranges::sort(held_, Precedes);
}

Status CellSorter::SpillHeld() {
  if (!file_) {
    ARROW_ASSIGN_OR_RAISE(file_, SpillFile::Create(context_.temp_dir()));
  }
  SortHeld();
  std::string bytes;
  for (CellRecord& record : held_) {
    bytes.append(reinterpret_cast<const char*>(&record), sizeof(record));
    ChangeTexts(record, [&](std::string_view text) {
      bytes += text;
      return text;
    });
    if (std::ssize(bytes) >= kTransferBytes || &record == &held_.back()) {
      ARROW_RETURN_NOT_OK(file_->Append(bytes));
      bytes.clear();
    }
  }
  run_ends_.push_back(file_->size());
  held_.clear();
  held_texts_ = {};
  held_bytes_ = 0;
  return Status::OK();
}

Status CellSorter::MergeRuns(const Visitor& visitor) {
  const int64_t read_bytes =
      std::clamp(memory_bytes_ / std::ssize(run_ends_), kMinReadBytes, kTransferBytes);
  const auto later = [](const RunReader* a, const RunReader* b) {
    return Precedes(b->record(), a->record());
  };
  std::deque<RunReader> runs;
  std::priority_queue<RunReader*, std::vector<RunReader*>, decltype(later)> fronts;
  const auto advance = [&](RunReader& run) -> Status {
    ARROW_ASSIGN_OR_RAISE(const bool has_record, run.Advance());
    if (has_record) fronts.push(&run);
    return Status::OK();
  };
  int64_t begin = 0;
  for (const int64_t end : run_ends_) {
    ARROW_RETURN_NOT_OK(
        advance(runs.emplace_back(*file_, std::exchange(begin, end), end, read_bytes)));
  }
  while (!fronts.empty()) {
    RunReader& run = *fronts.top();
    fronts.pop();
    ARROW_RETURN_NOT_OK(visitor(run.record()));
    ARROW_RETURN_NOT_OK(advance(run));
  }
  return Status::OK();
}

}  // namespace rowferry::writing
