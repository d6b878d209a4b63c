#pragma once

#include <string>
#include <vector>

#include "text/delimited/inference.h"
#include "workbook/table/column_profile.h"
#include "workbook/table/sheet_view.h"

namespace rowferry {

/// Describes a column's text cells that may hold values. Their type is inferred as in delimited
/// text.
struct TextCells {
  ColumnProfile profile;  ///< The profile counts these cells as text.
  ColumnEvidence evidence;
  std::string notation;  ///< Holds the result of csv::WriteResolved.
};

/// Gathers what the columns of one table hold. Columns are counted as in the sheet.
class ColumnTally {
 public:
  /// `text_kinds` lists the kinds of cell whose text may hold values.
  ColumnTally(KindSet text_kinds, const ColumnNotations& notations, Context& context)
      : text_kinds_(text_kinds), notations_(notations), context_(context) {}

  /// Adds the next column, by the name that options know it by. If it `is_parsed` as a declared
  /// type, all its text cells show how it writes numbers and dates.
  void AddColumn(std::string name, bool is_parsed) {
    columns_.push_back({.name = std::move(name), .is_parsed = is_parsed});
  }
  [[nodiscard]] size_t size() const { return columns_.size(); }
  Status Add(const CellBlock& block, SheetView& view);

  [[nodiscard]] bool has_text_cells() const { return has_text_cells_; }
  /// Returns the profiles of the cells that are not TextCells.
  [[nodiscard]] std::vector<ColumnProfile> Profiles(int32_t first_column) const;
  /// Infers how the sheet's text writes numbers and dates. The result is empty if there are no
  /// TextCells.
  Result<std::vector<TextCells>> ResolveNotations(int32_t first_column, const Place& place,
                                                  char delimiter);

 private:
  struct Column {
    std::string name;
    bool is_parsed = false;
    ColumnProfile profile;
    /// Among dates a zero means no date, so zeros are not counted until the end.
    ColumnProfile zeros;
    ColumnProfile text_profile;
    std::optional<Notation> notation;
  };

  Status AddTextCells(const CellColumn& cells, KindSet kinds, const CellBlock& block,
                      SheetView& view);

  KindSet text_kinds_;
  const ColumnNotations& notations_;
  Context& context_;
  std::vector<Column> columns_;
  std::vector<ColumnEvidence> evidence_;
  bool has_text_cells_ = false;
};

}  // namespace rowferry
