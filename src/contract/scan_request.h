#pragma once

#include <arrow/type_fwd.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "contract/abilities.h"
#include "options/options.h"

namespace rowferry {

class Condition;
struct Connector;
struct Shaping;

/// What a run asks of a source. The source pushes down what it can, and the engine applies all of
/// it again.
struct ScanRequest {
  struct DeclaredType {
    std::string column;  ///< A column's name, or "*" for all other columns.
    std::shared_ptr<arrow::DataType> type;
    /// A pinned type comes from --schema. It is listed under each name that the column may have, so
    /// it need not match a column.
    bool is_pinned = false;
  };

  struct Renaming {
    std::string from;
    std::string to;
  };

  /// Where the rows go. By default they go to the caller of a library, or to the screen.
  struct Destination {
    enum class Kind : uint8_t { kCaller, kComparison, kSink };

    Kind kind = Kind::kCaller;
    Abilities abilities;  ///< The abilities that the sink's connector declares.
    /// The sink belongs to the source's own connector, so rows may pass in a form that only that
    /// connector knows. The engine works it out from `connector`.
    bool is_same_connector = false;
    bool deletes_nulls = false;  ///< See Ability::kDeletesNulls.
    const Connector* connector = nullptr;

    [[nodiscard]] bool is_caller() const { return kind == Kind::kCaller; }
    [[nodiscard]] bool Has(Ability ability) const { return abilities.Has(ability); }
  };

  std::vector<std::string> columns;  ///< The columns to read. It is empty for all.
  std::vector<std::string> skipped_columns;
  std::vector<DeclaredType> types;
  std::vector<Renaming> renamings;
  /// The columns of the result after renaming, as --schema gives them, or null.
  std::shared_ptr<arrow::Schema> pinned;
  /// The filter, or null. A source may leave out rows that fail it, but never a row that meets it.
  std::shared_ptr<const Condition> where;
  /// A source may stop early only if it applies `where` exactly and rejects no row.
  std::optional<int64_t> limit;
  /// No split will be read if the plan gives the number of rows.
  bool schema_only = false;
  /// The first rows will only be looked at, so a source may take its types from the start of a
  /// large file. It must then say so, and give no row beyond that part.
  bool is_preview = false;
  /// Earlier runs have copied other files with the same options, so these may lack a renamed
  /// column.
  bool continues_earlier = false;
  bool allow_codes = false;  ///< See Batch::rows.
  Destination destination;
  /// The steps that reshape the rows, or null. See contract/shaping.h.
  std::shared_ptr<const Shaping> shaping;

  static Result<ScanRequest> FromOptions(const Options& options);

  /// Returns the part of the request that the source may apply before the steps. See
  /// Shaping::Narrow.
  [[nodiscard]] ScanRequest ForSource() const;
  /// Whether the result, before any limit, may have another number of rows than the source.
  [[nodiscard]] bool changes_row_count() const;

  [[nodiscard]] bool takes_all_columns() const {
    return columns.empty() && skipped_columns.empty();
  }
  [[nodiscard]] bool Skips(const std::string& column) const;
  /// Returns the request without the skipped or typed columns that are not in `available`.
  [[nodiscard]] ScanRequest ConfinedTo(std::span<const std::string> available) const;

  /// The positions in `available`, ascending, of the columns to read: the selected ones and those
  /// that `where` and the steps need. Fails with a suggestion if the request names an unknown
  /// column.
  [[nodiscard]] Result<std::vector<int>> NeededColumns(
      std::span<const std::string> available) const;

  /// The declared type of each of `available`, or null where there is none.
  [[nodiscard]] Result<std::vector<std::shared_ptr<arrow::DataType>>> TypesOf(
      std::span<const std::string> available) const;
};

}  // namespace rowferry
