#pragma once

#include <memory>

#include "workbook/display/display_formatter.h"
#include "workbook/model/cell_block.h"
#include "workbook/model/shared_strings.h"

namespace rowferry {

/// Whether a format shows whole numbers with leading zeros, as codes have them.
bool PadsWithZeros(const StyleFormat& format);

/// Replaces the values of a block by their display text, as a job of a PieceQueue. The block must
/// have its details.
class ShownBlock {
 public:
  /// If `only_styles` has a flag for each style, only the numbers in those styles are replaced.
  ShownBlock(CellBlock block, std::shared_ptr<const SharedStrings> strings,
             DisplayFormatter& formatter, const std::vector<bool>& only_styles)
      : block_(std::move(block)),
        strings_(std::move(strings)),
        lookup_(*strings_),
        formatter_(formatter),
        only_styles_(only_styles) {}

  /// Returns the next rows.
  Result<CellBlock> Take();
  [[nodiscard]] bool done() const { return next_row_ == block_.rows.size(); }
  [[nodiscard]] int64_t bytes() const { return block_.ByteSize(); }

 private:
  [[nodiscard]] bool IsPaddedNumber(Cell cell, uint32_t style) const;
  void Keep(const CellColumn& column, size_t row, std::string& shown) const;
  void Show(const CellColumn& column, size_t row, std::string& shown);

  CellBlock block_;
  std::shared_ptr<const SharedStrings> strings_;
  StringLookup lookup_;
  DisplayFormatter& formatter_;
  const std::vector<bool>& only_styles_;
  size_t next_row_ = 0;
  std::string stored_;
};

}  // namespace rowferry
