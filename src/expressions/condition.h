#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace rowferry {

class TimeZone;
struct Expression;

/// A parsed --where, as a tree that a store can translate into its own query. Nulls follow SQL.
class Condition {
 public:
  enum class Kind : uint8_t {
    kAnd,
    kOr,
    kNot,
    kEqual,
    kNotEqual,
    kLess,
    kLessOrEqual,
    kGreater,
    kGreaterOrEqual,
    kIn,
    kLike,
    kIsNull,
  };

  /// A column, or a constant that takes the type of the column that it is compared with.
  struct Operand {
    enum class Kind : uint8_t { kColumn, kText, kNumber, kBool };
    Kind kind;
    std::string text;  ///< Holds the operand as typed, without quotes.
    /// Set if the "column" is computed, as year(shipped) is. No source is handed such a condition.
    std::shared_ptr<const Expression> computed;
  };

  static Result<std::shared_ptr<const Condition>> Parse(std::string_view text,
                                                        std::string_view option = "where");

  /// Returns the names of the columns that the condition reads, as typed.
  [[nodiscard]] std::vector<std::string> Columns() const;
  /// Whether any of its operands is computed.
  [[nodiscard]] bool Computes() const;

  Kind kind = Kind::kAnd;
  std::vector<Condition> children;  ///< Only kAnd, kOr and kNot have children.
  /// All other kinds have operands. The first operand is a column.
  std::vector<Operand> operands;
};

/// A condition bound to a schema, as an Arrow expression. Any thread may use it.
class RowFilter {
 public:
  /// `schema` has a column for each operand, by its text. `option` is named in messages.
  static Result<std::unique_ptr<RowFilter>> Make(const Condition& condition,
                                                 const arrow::Schema& schema, const TimeZone& zone,
                                                 std::string_view option = "where");

  virtual ~RowFilter() = default;

  /// Returns true, false or null for each row.
  [[nodiscard]] virtual Result<std::shared_ptr<arrow::Array>> Test(
      const arrow::RecordBatch& rows) const = 0;
  /// Returns the indices of the rows that meet the condition, ascending.
  [[nodiscard]] Result<std::vector<int64_t>> Matches(const arrow::RecordBatch& rows) const;
};

/// Registers Arrow's kernels. That takes as long as a small copy, so only a run that needs them
/// calls it.
Status LoadKernels();

}  // namespace rowferry
