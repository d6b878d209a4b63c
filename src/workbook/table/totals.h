#pragma once

#include <deque>
#include <vector>

#include <string>
#include "workbook/table/remarks.h"
#include "workbook/workbook.h"

namespace rowferry {

/// Such as "Total", or "Acme Total" as Excel labels a subtotal.
bool IsTotalLabel(std::string_view text);

/// Finds the rows of totals in the blocks of one table, which it must be given in order.
class TotalsFinder {
 public:
  explicit TotalsFinder(CellRange range) : range_(range) {}

  /// The numbers of the rows that have a number and start with a label such as Total, or that have
  /// such a label elsewhere and mostly sums of the rows above.
  std::vector<int32_t> Find(const CellBlock& block, const SharedStrings& strings);

  /// Says which rows it found. A place is the sheet's.
  void Remark(Place place, Remarks& remarks) const;

 private:
  struct Sums {
    std::vector<double> by_column;
    int64_t rows = 0;

    [[nodiscard]] double Of(int32_t column) const {
      return column < std::ssize(by_column) ? by_column[column] : 0;
    }
  };

  struct Found {
    int32_t row;
    std::string label;
  };

  /// How many numbers of the row are the sums of at least `least_rows` rows just above.
  [[nodiscard]] int64_t CountSums(std::span<const CellColumn> columns, size_t row,
                                  int64_t least_rows) const;
  void Add(std::span<const CellColumn> columns, size_t row);

  CellRange range_;
  Sums sums_;                           ///< Of all other rows so far.
  std::deque<Sums> at_totals_{Sums()};  ///< What they were where a sum may start.
  int64_t count_ = 0;
  std::vector<Found> first_found_;
  std::vector<Found> first_without_sum_;
};

/// The end of a table, where a total would be counted twice. A place is the sheet's.
class LastRows {
 public:
  void Add(const CellBlock& block);

  /// 0 if there is none.
  [[nodiscard]] int32_t last_number() const { return rows_.empty() ? 0 : rows_.back().rows[0]; }

  /// `table` is all of its rows, or null. With them, a sum is known without a label.
  void RemarkOnTotal(const std::deque<CellBlock>* table, const SharedStrings& strings, Place place,
                     Remarks& remarks) const;

  /// In a folder, only some sheets may have the footer that --skip-footer is meant for.
  void RemarkOnFooter(const CellBlock& first_skipped, const SharedStrings& strings, Place place,
                      Remarks& remarks) const;

 private:
  std::deque<CellBlock> rows_;  ///< Each has one row.
};

}  // namespace rowferry
