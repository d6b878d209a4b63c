#include "connectors/hbase/client/scanner.h"

#include <algorithm>
#include <set>

#include "connectors/hbase/rpc/cell_block.h"
#include "connectors/hbase/rpc/fault.h"

namespace rowferry::hbase {
namespace {

/// A server tries each filter on each cell, so more columns than this are selected by family.
constexpr size_t kMostFilteredColumns = 64;
constexpr int64_t kClosingTimeoutMs = 2000;

MessageWriter Filter(std::string_view name, const MessageWriter& content) {
  return MessageWriter()
      .Bytes(1, fmt::format("org.apache.hadoop.hbase.filter.{}", name))
      .Message(2, content);
}

MessageWriter EqualityFilter(std::string_view name, std::string_view bytes) {
  constexpr uint64_t kEqual = 2;
  const auto comparator =
      Filter("BinaryComparator", MessageWriter().Message(1, MessageWriter().Bytes(1, bytes)));
  return Filter(
      name, MessageWriter().Message(1, MessageWriter().Number(1, kEqual).Message(2, comparator)));
}

/// Lets the first cell of each row pass as well. Plain column selection would drop the rows that
/// have none of the columns, where a table should show them with nulls.
MessageWriter ColumnFilter(const std::vector<wide::Column>& columns) {
  constexpr uint64_t kMustPassOne = 2;
  MessageWriter list;
  list.Number(1, kMustPassOne).Message(2, Filter("FirstKeyOnlyFilter", {}));
  std::set<std::string_view> families;
  for (const wide::Column& column : columns) {
    if (!column.whole_family && columns.size() <= kMostFilteredColumns) {
      list.Message(2, EqualityFilter("QualifierFilter", column.qualifier));
    } else if (families.insert(column.family).second) {
      list.Message(2, EqualityFilter("FamilyFilter", column.family));
    }
  }
  return Filter("FilterList", list);
}

}  // namespace

Scanner::Scanner(Table& table, ScanSettings settings)
    : table_(table),
      settings_(std::move(settings)),
      left_(settings_.selection.keys),
      finished_(left_.empty()),
      retries_(table.cluster()) {}

/// A scanner that is left open holds on to the region's files until its lease ends.
Scanner::~Scanner() {
  Cluster& cluster = table_.cluster();
  const auto finish = [&](Result<PendingCall> call) -> Result<Reply> {
    ARROW_RETURN_NOT_OK(call);
    call->connection->set_timeout(kClosingTimeoutMs);
    return cluster.Finish(std::move(*call));
  };
  if (asked_) {
    const Result<Reply> reply = finish(std::move(*asked_));
    if (!reply.ok() || !reply->message.Flag(8)) return;
    scanner_id_ = reply->message.Number(2);
  }
  if (!scanner_id_) return;
  const auto request = MessageWriter().Number(3, *scanner_id_).Number(4, 0).Flag(5, true);
  std::ignore = finish(cluster.Start(region_->server, "Scan", request));
}

MessageWriter Scanner::ScanMessage() const {
  const wide::Selection& selection = settings_.selection;
  const Cluster& cluster = table_.cluster();
  MessageWriter scan;
  for (const std::string& family : selection.families) {
    scan.Message(1, MessageWriter().Bytes(1, family));
  }
  if (settings_.depth == Depth::kRaw) scan.Message(2, RawAttribute());
  scan.Bytes(3, left_.start).Bytes(4, left_.stop);
  if (selection.columns) scan.Message(5, ColumnFilter(*selection.columns));
  scan.Message(6, MessageWriter().Number(1, settings_.since).Number(2, settings_.until));
  scan.Number(7, settings_.depth == Depth::kNewest ? 1 : INT32_MAX);
  scan.Flag(8, false);  // A full read should not push a live cluster's blocks out of its cache.
  scan.Number(10, std::min(cluster.settings().scan_bytes, cluster.context().memory().total() / 32));
  return scan.Flag(21, true).Flag(22, false);
}

Result<PendingCall> Scanner::Ask() {
  MessageWriter request;
  if (scanner_id_) {
    request.Number(3, *scanner_id_).Number(6, next_call_++);
  } else {
    region_ = nullptr;
    ARROW_ASSIGN_OR_RAISE(region_, table_.Locate(left_.start));
    request.Message(1, region_->Specifier()).Message(2, ScanMessage());
    next_call_ = 0;
  }
  const int64_t expected = settings_.selection.expected_rows.value_or(0) - rows_;
  request.Number(4, std::min(table_.cluster().settings().most_rows_per_call,
                             expected > 0 ? expected : INT32_MAX));
  request.Flag(7, true).Flag(8, true);  // Parts of rows, and heartbeats, are welcome.
  return table_.cluster().Start(region_->server, "Scan", request);
}

Result<std::optional<wide::RowBlock>> Scanner::Next() {
  if (finished_) return std::nullopt;
  while (true) {
    Result<wide::RowBlock> block = Fetch();
    if (block.ok()) return block.MoveValueUnsafe();
    if (region_) table_.Report(*region_, block.status());
    asked_.reset();
    scanner_id_.reset();
    fragment_ = {};
    ARROW_RETURN_NOT_OK(retries_.After(block.status()));
  }
}

Result<wide::RowBlock> Scanner::Fetch() {
  Result<PendingCall> call = asked_ ? std::move(*asked_) : Ask();
  asked_.reset();
  ARROW_RETURN_NOT_OK(call);
  ARROW_ASSIGN_OR_RAISE(const Reply reply, table_.cluster().Finish(std::move(*call)));
  const MessageView& message = reply.message;
  const bool ends_scan = message.Has(3) && !message.Flag(3);
  if (!ends_scan && !message.Has(8)) return Fault(Recovery::kRepeat, "the scanner has closed");
  const bool ends_region = ends_scan || !message.Flag(8);
  const auto expected = settings_.selection.expected_rows;
  if (!ends_region) {
    scanner_id_ = message.Number(2);
    // The server works on the next reply while this one is taken apart.
    if (!expected || rows_ >= *expected + 1) asked_ = Ask();
  }

  ARROW_ASSIGN_OR_RAISE(wide::RowBlock block, Assemble(reply, ends_region));
  if (!block.empty()) {
    rows_ += static_cast<int64_t>(block.size());
    left_.start = wide::KeyAfter(block[block.size() - 1].key);
    finished_ = left_.start.empty() || left_.empty();
  }
  if (!block.empty() || ends_region) retries_.Reset();
  if (ends_region) LeaveRegion();
  return block;
}

void Scanner::LeaveRegion() {
  scanner_id_.reset();
  left_.start = region_->keys.stop;
  finished_ = finished_ || left_.start.empty() || left_.empty();
}

Result<wide::RowBlock> Scanner::Assemble(const Reply& reply, bool ends_region) {
  const std::vector<uint64_t> counts = reply.message.Numbers(1);
  const std::vector<uint64_t> partial = reply.message.Numbers(7);
  if (reply.message.Has(5)) return IoError("the server does not send cell blocks");
  CellDecoder cells(reply.cell_block);
  wide::RowBlock block;
  const auto end_fragment = [&] {
    for (const wide::Cell& cell : fragment_.cells) block.AddCell(cell);
    for (auto& frame : fragment_.frames) block.Hold(std::move(frame));
    block.EndRow(std::exchange(fragment_, {}).key);
  };
  block.Hold(reply.frame);
  block.ReserveCells(std::min(std::ranges::fold_left(counts, fragment_.cells.size(), std::plus()),
                              reply.cell_block.size()));

  for (size_t result = 0; result < counts.size(); ++result) {
    if (counts[result] == 0) continue;
    // A result that is flagged as partial may yet turn out to have been the last of its row.
    if (!fragment_.cells.empty() && cells.NextKey() != fragment_.key) end_fragment();
    ARROW_ASSIGN_OR_RAISE(const std::string_view key, cells.Take(counts[result], block));
    const bool more_may_come = result < partial.size() && partial[result] != 0;
    if (!more_may_come && fragment_.cells.empty()) {
      block.EndRow(key);
      continue;
    }
    fragment_.key = key;
    std::ranges::copy(block.open_cells(), std::back_inserter(fragment_.cells));
    block.KeepOpenCells(0);
    fragment_.frames.push_back(reply.frame);
    fragment_.bytes += std::ssize(*reply.frame);
    if (!more_may_come) end_fragment();
  }
  if (ends_region && !fragment_.cells.empty()) end_fragment();
  if (fragment_.bytes > table_.cluster().context().memory().source_share()) {
    return DataError("the row does not fit in memory")
        .At({.key = wide::Escape(fragment_.key)})
        .Remedy("raise --memory to over twice its size");
  }
  return block;
}

}  // namespace rowferry::hbase
