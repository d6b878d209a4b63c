#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "contract/shaping.h"
#include "contract/source.h"
#include "types/columns.h"

namespace rowferry {

/// Lets a source unpivot its files before it joins them. The n-th unpivoted column of every file
/// goes into the n-th slot, whatever its name, so the joined table is no wider than the widest file
/// and each file keeps its order. The source gives all slots one type, and in its plan they all
/// have the name of the values' column. The engine then makes the rows.
///
/// Without --unpivot-except the class changes nothing.
class UnpivotSlots {
 public:
  /// A source uses this constructor. The work is left to the engine if the columns are yet to be
  /// flattened.
  explicit UnpivotSlots(const ScanRequest& request);
  /// The engine uses this constructor when the source has not unpivoted.
  UnpivotSlots(const Shaping& shaping, std::vector<std::string> partitions);

  /// Gives the unpivoted columns of one file the names of slots, and returns their headings.
  /// `levels` has each column's text in each row of the header, or is empty for a header of one
  /// row.
  Result<std::vector<Heading>> Assign(std::span<std::string> names,
                                      std::span<const std::vector<std::string>> levels = {});
  /// Once all files are assigned: fails if an option names a column that none of them has.
  /// `joined` are the columns of the whole table, with those of its partitions.
  [[nodiscard]] Status CheckNames(std::span<const std::string> joined) const;
  /// Completes a plan that has its schema. `cell_types` is for PlanShaping.
  Status Finish(Plan& plan, std::vector<std::string> cell_types = {}) const;

  /// The name of a joined column in the plan.
  [[nodiscard]] std::string FieldName(const std::string& name) const;
  /// Returns the old names of the renamings that were applied to headings.
  [[nodiscard]] std::vector<std::string> RenamedHeadings() const;

  /// Returns the warning for values whose `types` have no common type but text.
  static std::string MixtureWarning(const std::string& column,
                                    std::span<const std::shared_ptr<arrow::DataType>> types);
  static bool IsSlot(std::string_view name);
  /// Whether Assign gave that name to a column that --columns or --skip-columns leaves out.
  static bool IsLeftOut(std::string_view name);

 private:
  [[nodiscard]] bool IsWanted(const std::string& name) const;
  /// Whether --skip-columns names one of the texts above a column, in a header of several rows.
  [[nodiscard]] bool SkipsGroupOf(std::span<const std::string> levels);
  [[nodiscard]] std::string Renamed(const std::string& label);

  const Shaping* shaping_ = nullptr;  ///< It is null without --unpivot-except.
  bool assigns_ = false;
  std::vector<std::string> partitions_;
  std::vector<std::string> chosen_;  ///< The unpivoted columns that --columns names.
  std::vector<std::string> renamed_;
  std::vector<std::string> skipped_groups_;
  ColumnUnion seen_;
  size_t slots_ = 0;
};

}  // namespace rowferry
