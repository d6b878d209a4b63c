#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/row.h"

namespace rowferry::table {

// Defined in labels.cc.

/// How plainly a text calls its row a total.
enum class Label : uint8_t {
  kNone,
  kMentions,  ///< "Total Revenue", but also the vendor "Total Energies".
  kEndsWith,  ///< "North Total", as spreadsheet programs label a subtotal.
  kPlain,     ///< "Total", "Grand total" or "Summe:".
};

Label LabelOf(std::string_view text);

/// Rules out nearly all texts that are not labels in a few instructions, by their first and last
/// four bytes.
bool MayBeLabel(std::string_view text);
/// Works like MayBeLabel on the last four bytes alone, for Label::kEndsWith and Label::kPlain.
bool MayEndInLabel(std::string_view text);

/// Whether a text in a column of values could be a word instead.
inline bool StartsLikeWord(std::string_view text) {
  return !text.empty() && static_cast<unsigned char>(text.front()) >= 'A';
}

// Defined in totals.cc.

/// The totals of one table.
struct Totals {
  struct Example {
    int64_t row = 0;
    std::string label;  ///< The row's first text, if it has any.
  };

  std::vector<int64_t> rows;  ///< Holds the row numbers of all totals, ascending.
  // The next four lists keep only their first few examples.
  std::vector<Example> with_sum;
  std::vector<Example> without_sum;   ///< These rows are totals by their label and shape alone.
  std::vector<Example> like_records;  ///< These rows are totals by their sums alone.
  std::vector<Example> doubtful;      ///< These rows may be totals, but are not among `rows`.
};

/// Finds the rows that hold the sums of a run of rows directly above or below them. It keeps
/// running sums and no table, so its verdicts are the same however the rows arrive.
///
/// A sum can come about by chance, so a row must score enough points. It gets one for each digit
/// that agrees, and more for a label, for a shape unlike that of the other rows, and for its place.
/// It loses points for numbers that are not sums.
class TotalsFinder {
 public:
  /// Takes the rows below the header in order.
  void Add(const Row& row);
  /// `is_whole` is false if the table goes on after the rows that were added.
  Totals Finish(bool is_whole = true) &&;

 private:
  struct Value {
    int32_t column;
    Kind kind;
    double number;
  };

  /// A row that has a number.
  struct Entry {
    Totals::Example example;
    std::vector<Value> values;
    Label label = Label::kNone;
    bool label_leads = false;
    bool starts_group = false;  ///< The row follows a gap or a heading.
    /// The row lacks a cell that the others have, or has text in place of a value.
    bool is_odd = false;
    bool has_moment = false;
    int32_t texts = 0;
    int32_t numbers = 0;
  };

  /// Keeps the error of rounding beside a sum, so that two long running sums still differ by the
  /// few numbers between them.
  struct PreciseSum {
    double rounded = 0;
    double error = 0;

    void operator+=(double number);
    void operator-=(double number) { *this += -number; }
    PreciseSum operator-(PreciseSum other) const;
    [[nodiscard]] double value() const { return rounded + error; }
  };

  struct ColumnSum {
    PreciseSum sum;
    PreciseSum tentative;  ///< The part of the sum from rows that may yet prove to be totals.
    double magnitude = 0;  ///< The sum without signs, which bounds the error of rounding.
    int64_t tentative_addends = 0;
    int64_t addends = 0;  ///< Zeros are not counted.
  };

  struct Sums {
    std::vector<ColumnSum> columns;
    int64_t rows = 0;
    int64_t last_row = 0;
    bool follows_total = false;

    [[nodiscard]] const ColumnSum& Of(int32_t column) const;
    void Add(const Entry& entry, double sign);
  };

  struct Match {
    double points = 0;
    size_t start = 0;  ///< An index into `starts_`, or its size for a run that starts elsewhere.
    bool omits_tentative = false;
  };

  /// A row that is or may be a total, with the sums just after it.
  struct PlacedRow {
    Entry entry;
    Sums start;
    bool is_counted = true;
  };

  struct Tentative {
    Totals::Example example;
    bool has_sum = false;
    bool is_doubtful = false;
  };

  struct Usage {
    int64_t filled = 0;
    int64_t values = 0;
  };

  /// Scores the entry against the sums from `start` to `end` alone. Returns nothing if no sum
  /// agrees.
  [[nodiscard]] static std::optional<double> PointsForSums(const Entry& entry, const Sums& start,
                                                           const Sums& end, bool omits_tentative);
  [[nodiscard]] double PointsForKinds(const Entry& entry) const;
  [[nodiscard]] std::optional<Match> BestMatch(const Entry& entry) const;
  [[nodiscard]] std::optional<double> PointsForAnyRun(const Entry& entry) const;
  /// Scores a result such as a profit, which is an earlier total less the rows since.
  [[nodiscard]] std::optional<double> PointsForBalance(const Entry& entry) const;
  [[nodiscard]] bool IsOdd(const Entry& entry) const;
  /// In 1, 2, 3 and in 10, 20, 30 the third number is a sum, but only as part of a series. Such
  /// numbers are no evidence without a label, whatever the shape of their row.
  [[nodiscard]] static Entry WithoutSeries(Entry entry, const Entry& first, const Entry& second);
  [[nodiscard]] std::optional<double> PointsForHead(const PlacedRow& head) const;
  void Classify(Entry entry, bool is_last, bool ends_group);
  void Accept(const Entry& entry, bool has_sum);
  void ConfirmTentative(const Sums& start);
  void Count(Entry entry, bool is_tentative);
  bool ResolvePending();
  void AddStart(bool follows_total);

  /// This row waits, because its verdict depends on whether more rows follow.
  std::optional<Entry> held_;
  bool met_heading_ = false;
  Sums sums_;  ///< Sums the rows that are not totals.
  /// Holds the sums at each row where a group may have started.
  std::vector<Sums> starts_{Sums()};
  std::deque<Entry> recent_;        ///< The last rows of data, back to the last total.
  std::vector<PlacedRow> pending_;  ///< These rows may be the totals of the rows below them.
  std::vector<PlacedRow> last_totals_;
  std::deque<Tentative> tentative_;
  std::vector<Usage> usage_;  ///< Is indexed by column.
  int64_t data_rows_ = 0;
  int64_t guessed_starts_ = 0;
  int heads_to_try_ = 2;  ///< How many of the next rows may be totals above their parts.
  bool follows_sum_ = false;
  Totals totals_;
};

}  // namespace rowferry::table
