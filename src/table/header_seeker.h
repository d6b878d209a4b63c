#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "table/header.h"

namespace rowferry::table {

/// Searches rows for the names of --header-with. It keeps only a few rows, so the header may lie at
/// any depth.
class HeaderSeeker {
 public:
  explicit HeaderSeeker(const Settings& settings);

  /// Takes the rows in order, each cell with its text. Returns true once the search is over.
  bool Add(const Row& row);
  [[nodiscard]] bool has_found() const { return found_.has_value(); }
  /// Returns the first row that can be part of the header, or 0 before any row is added.
  [[nodiscard]] int64_t first_needed_row() const;
  /// Fails if no row has the names, and says which one came closest.
  [[nodiscard]] Result<NamedHeader> Finish(Place place) const;

 private:
  struct Name {
    std::string typed;
    std::vector<std::string> folded;  ///< The name itself, and those that are renamed to it.
    int64_t last_row = 0;             ///< Holds the number of the last row that had this name.
    int64_t last_index = -1;          ///< Counts the rows that were added before `last_row`.
  };

  /// Records which names the row has, and returns whether it has any.
  bool NoteNames(const Row& row);
  [[nodiscard]] std::vector<std::string> MissingNames() const;
  [[nodiscard]] bool MayBeFormLine(const Row& row) const;

  std::vector<Name> names_;
  int64_t height_;
  int64_t rows_ = 0;
  std::deque<int64_t> recent_;  ///< The numbers of the last rows.
  std::optional<NamedHeader> found_;
  int32_t found_width_ = 0;
  /// Holds the rows from a match on, while that match may be a line of a form.
  std::vector<Row> from_found_;
  int64_t nearest_row_ = 0;
  std::vector<std::string> nearest_lacks_;
  std::vector<std::string> nearest_texts_;
};

/// Returns whether `status` is the failure of HeaderSeeker::Finish.
bool FailedForMissingHeader(const Status& status);

}  // namespace rowferry::table
