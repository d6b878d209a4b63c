#pragma once

#include <arrow/type_fwd.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/wire.h"
#include "runtime/context.h"

namespace rowferry {

/// Holds one sheet's or file's value of a cell that an expression reads, as with cell('B2').
struct FixedCell {
  /// Infers the type of `text` as for a CSV column with that one value.
  static Result<FixedCell> OfText(std::string_view text, const Place& place, char delimiter,
                                  Context& context);
  /// An empty cell is usually a form that someone has filled in elsewhere.
  void WarnIfNull(const Place& place, Context& context) const;

  void Write(WireWriter& out) const { out.Text(type).Text(text).Text(value); }
  static FixedCell Read(WireReader& in) { return {in.Text(), in.Text(), in.Text()}; }

  std::string type;   ///< Holds the result of TypeName, or "" for an empty cell.
  std::string text;   ///< Holds the text as it is in the file.
  std::string value;  ///< Holds the value as ValueFormatter formats it.
};

/// Finds the one type of each fixed cell over all sheets or files.
class FixedCellTypes {
 public:
  explicit FixedCellTypes(size_t cells) : types_(cells), has_long_numbers_(cells) {}

  /// `cells` has one entry for each address.
  Status Add(std::span<const FixedCell> cells);

  // Call these after the last Add.

  /// Returns the value for PlanShaping::cell_types.
  [[nodiscard]] std::vector<std::string> TypeNames() const;
  /// Returns the value for SplitShaping::cells.
  [[nodiscard]] std::vector<std::string> TextsOf(std::span<const FixedCell> cells) const;

 private:
  [[nodiscard]] std::shared_ptr<arrow::DataType> TypeOf(size_t cell) const;

  std::vector<arrow::DataTypeVector> types_;  ///< Holds the distinct types of each cell.
  std::vector<bool> has_long_numbers_;
};

}  // namespace rowferry
