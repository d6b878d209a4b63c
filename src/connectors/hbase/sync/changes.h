#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "connectors/hbase/sync/policy.h"

namespace rowferry::hbase {

/// A row that is added or deleted counts once, and its cells not at all.
struct Changes {
  int64_t rows_added = 0;
  int64_t cells_added = 0;
  int64_t cells_updated = 0;
  int64_t cells_deleted = 0;
  int64_t rows_deleted = 0;

  [[nodiscard]] int64_t deletes() const { return cells_deleted + rows_deleted; }
  [[nodiscard]] int64_t total() const {
    return rows_added + cells_added + cells_updated + deletes();
  }
  [[nodiscard]] std::string ToString() const;
};

/// Decides, row by row, what brings a table in line with a source.
class RowComparer {
 public:
  RowComparer(const Policy& policy, const DeleteScope& scope);

  /// Either row may be null. The outcome is in puts() and markers() until the next call.
  void Compare(const wide::Row* wanted, const wide::Row* stored);

  [[nodiscard]] const std::vector<wide::Cell>& puts() const { return puts_; }
  [[nodiscard]] const std::vector<wide::Cell>& markers() const { return markers_; }
  [[nodiscard]] const Changes& changes() const { return changes_; }

 private:
  void DeleteRow(const wide::Row& stored);
  void CompareCells(const wide::Row& wanted, const wide::Row& stored);
  void Update(std::span<const wide::Cell> versions, const wide::Cell& stored);

  const Policy& policy_;
  const DeleteScope& scope_;
  int64_t start_ms_;
  std::vector<wide::Cell> puts_;
  std::vector<wide::Cell> markers_;
  Changes changes_;
};

/// Takes all versions of the first column off the front of `cells`.
std::span<const wide::Cell> TakeColumn(std::span<const wide::Cell>& cells);

}  // namespace rowferry::hbase
