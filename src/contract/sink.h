#pragma once

#include <arrow/type_fwd.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "contract/abilities.h"
#include "contract/source_facts.h"
#include "runtime/batch.h"

namespace rowferry {

/// The table that a sink is about to receive.
struct TableInfo {
  std::shared_ptr<arrow::Schema> schema;
  std::string name;  ///< The first source's name, without folder or extension. It may be empty.
  std::string part;  ///< Distinguishes two ranges read from one sheet. It may be empty.
  /// Reads the source's files to give a digest of each one's content, by the location that its rows
  /// carry in their Origin. Pipes and stores have none. Valid during Sink::Prepare only.
  std::function<Result<std::map<std::string, std::string>>()> content_digests;
  SourceFacts facts;
};

/// One attempt at writing one split. Attempts at the same split may run side by side.
struct WriterTask {
  std::shared_ptr<arrow::Schema> schema;
  std::string state;  ///< What Sink::Prepare returned.
  int64_t split = 0;
  int64_t attempt = 0;
  int64_t memory_bytes = 0;  ///< This writer's part of the sink's share.
  SourceFacts facts;
};

/// A writer's proof of what it stored.
struct Receipt {
  int64_t split = 0;
  int64_t attempt = 0;
  /// The rows that the writer accepted. It passed every other row to Context::Reject.
  int64_t rows = 0;
  std::string detail;  ///< Only the sink that made the receipt reads this.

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

/// Locates some rows of a committed table, for a sink whose options do not say where they are.
struct WrittenPart {
  size_t table = 0;  ///< The table's position among those that the sink got, counted from 0.
  std::string location;
  /// The reader's options, by name, that select exactly these rows.
  std::vector<std::pair<std::string, std::string>> read_options;
  std::vector<std::string> columns;  ///< The name that the reader then gives each sent column.
};

/// A destination. It is made before the source is planned, and checks its options and refuses an
/// existing file then, but changes nothing until Prepare.
class Sink {
 public:
  virtual ~Sink() = default;

  /// Takes the abilities that the connector declares, and removes those that this location, these
  /// options or the prepared table rule out. One file, for example, has no parallel writers.
  [[nodiscard]] virtual Abilities Adjust(Abilities declared) const { return declared; }

  /// Returns the columns of an existing table whose types the values will get. The source can then
  /// read them as those types, which it does better than a later conversion.
  [[nodiscard]] virtual arrow::FieldVector StoredFields() const { return {}; }

  /// Called in the leading process once the source has a plan. Returns WriterTask::state.
  virtual Result<std::string> Prepare(const TableInfo& table) = 0;

  /// May be called for several splits at once. With parallel writers, it may be called in
  /// a process that made its Sink from the same arguments but never called Prepare.
  virtual Result<std::unique_ptr<SplitWriter>> OpenWriter(const WriterTask& task) = 0;

  /// Takes exactly one receipt for each split, in order, and discards all other attempts.
  virtual Status Commit(std::span<const Receipt> receipts) = 0;

  /// Cleans up after a failure at any point, once all writers are gone. Returns what became of the
  /// destination, such as "orders.parquet was not created".
  virtual std::string Abort() = 0;

  /// Called after Commit. Returns nothing if reading the destination with the copy's options finds
  /// the rows.
  [[nodiscard]] virtual std::optional<std::vector<WrittenPart>> WrittenParts() const {
    return std::nullopt;
  }

  // A sink with Ability::kResumeWriting overrides these. Under --checkpoint a copy goes in steps: a
  // split, or a run of keys in one. Each step has a writer, and WriterTask::attempt counts the
  // steps of a split. A step that was cut short is written again. Commit takes the receipts of all
  // steps.

  /// Called before Prepare. Fails if the options rule out a checkpoint.
  [[nodiscard]] virtual Status CheckResumable() const { return Status::OK(); }
  /// Called instead of Prepare, with what that returned in the first run.
  virtual Result<std::string> Resume(const TableInfo& table, const std::string& state);
  /// Makes a step durable before it is recorded. Any thread may call it.
  virtual Status Persist(const Receipt& /*receipt*/) { return Status::OK(); }
  /// Called after a run that ended within Commit. If it returns false, the commit is repeated.
  virtual bool HasCommitted(const std::string& /*state*/) { return false; }
  /// Called instead of Abort, to keep the finished steps.
  virtual void Suspend() {}

  /// Whether an earlier run wrote all of a split, which then is neither read nor given a writer.
  /// Any thread may call it.
  [[nodiscard]] virtual bool HasSplit(int64_t /*split*/) const { return false; }
};

/// Passes every call on to another sink. A subclass overrides the calls that it adds to.
class SinkWrapper : public Sink {
 public:
  explicit SinkWrapper(std::unique_ptr<Sink> inner) : inner_(std::move(inner)) {}

  [[nodiscard]] Abilities Adjust(Abilities declared) const override {
    return inner_->Adjust(declared);
  }
  [[nodiscard]] arrow::FieldVector StoredFields() const override { return inner_->StoredFields(); }
  Result<std::string> Prepare(const TableInfo& table) override { return inner_->Prepare(table); }
  Result<std::unique_ptr<SplitWriter>> OpenWriter(const WriterTask& task) override {
    return inner_->OpenWriter(task);
  }
  Status Commit(std::span<const Receipt> receipts) override { return inner_->Commit(receipts); }
  std::string Abort() override { return inner_->Abort(); }
  [[nodiscard]] std::optional<std::vector<WrittenPart>> WrittenParts() const override {
    return inner_->WrittenParts();
  }
  [[nodiscard]] Status CheckResumable() const override { return inner_->CheckResumable(); }
  Result<std::string> Resume(const TableInfo& table, const std::string& state) override {
    return inner_->Resume(table, state);
  }
  Status Persist(const Receipt& receipt) override { return inner_->Persist(receipt); }
  bool HasCommitted(const std::string& state) override { return inner_->HasCommitted(state); }
  void Suspend() override { inner_->Suspend(); }
  [[nodiscard]] bool HasSplit(int64_t split) const override { return inner_->HasSplit(split); }

 protected:
  [[nodiscard]] Sink& inner() const { return *inner_; }

 private:
  std::unique_ptr<Sink> inner_;
};

}  // namespace rowferry
