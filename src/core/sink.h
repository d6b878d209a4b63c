#pragma once

#include <arrow/type_fwd.h>

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "core/batch.h"

namespace rowferry {

/// The table that a sink is about to receive.
struct TableInfo {
  std::shared_ptr<arrow::Schema> schema;
  std::string name;  ///< Of the first source, without folder or extension. It may be empty.
  std::string part;  ///< What tells it from other tables of the same sheets. It may be empty.
  /// Reads the source's files to give a digest of each one's content, by the location that its rows
  /// carry in their Origin. Pipes and stores have none. Valid during Sink::Prepare only.
  std::function<Result<std::map<std::string, std::string>>()> content_digests;
};

/// One attempt at writing one split. Attempts at the same split may run side by side.
struct WriterTask {
  std::shared_ptr<arrow::Schema> schema;
  std::string state;  ///< What Sink::Prepare returned.
  int64_t split = 0;
  int64_t attempt = 0;
  int64_t memory_bytes = 0;  ///< This writer's part of the sink's share.
};

/// A writer's proof of what it stored.
struct Receipt {
  int64_t split = 0;
  int64_t attempt = 0;
  int64_t rows = 0;    ///< Rows that it accepted. It passed every other one to Context::Reject.
  std::string detail;  ///< Opaque.

  [[nodiscard]] std::string Serialize() const;
  static Result<Receipt> Deserialize(std::string_view bytes);
};

/// Writes one split. Calls come from one thread at a time. After an error only destruction is
/// valid.
class SplitWriter {
 public:
  /// Drops unsent rows. It never flushes, because it could not report a failure.
  virtual ~SplitWriter() = default;
  /// OK means accepted, not yet stored. The batch may have no rows.
  virtual Status Write(const Batch& batch) = 0;
  /// Returns once the destination has answered for every row. Files stay hidden until the commit.
  virtual Result<Receipt> Finish() = 0;
};

struct SinkTraits {
  /// One writer, as split 0, gets all rows in order. Otherwise each split has a writer, and a
  /// source without splits still has one.
  bool one_stream = true;
  /// A failed run leaves nothing. False for stores and pipes.
  bool atomic = true;
  bool takes_codes = false;  ///< See Batch::rows.
  /// Each source is a table of its own: Prepare and one writer for each in turn, numbered as
  /// splits, and then one Commit.
  bool table_per_source = false;
};

/// A destination. It is made before the source is planned, and checks its options and refuses an
/// existing file then, but changes nothing until Prepare.
class Sink {
 public:
  virtual ~Sink() = default;

  [[nodiscard]] virtual SinkTraits traits() const = 0;

  /// Called in the leading process once the source has a plan. Returns WriterTask::state.
  virtual Result<std::string> Prepare(const TableInfo& table) = 0;

  /// May be called for several splits at once. Unless the sink is one stream, it may be called in
  /// a process that made its Sink from the same arguments but never called Prepare.
  virtual Result<std::unique_ptr<SplitWriter>> OpenWriter(const WriterTask& task) = 0;

  /// Takes exactly one receipt for each split, in order, and discards all other attempts.
  virtual Status Commit(std::span<const Receipt> receipts) = 0;

  /// Cleans up after a failure at any point, once all writers are gone. Returns what became of the
  /// destination, such as "orders.parquet was not created".
  virtual std::string Abort() = 0;
};

}  // namespace rowferry
