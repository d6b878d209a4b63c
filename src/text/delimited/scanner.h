#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "text/blocks.h"

// Arrow's CSV parser takes no short row and no space before a quote, passes over a quote that is
// never closed, and counts rows where people look for lines. So this one is our own.

namespace rowferry::csv {

/// In the order in which they win a tie: commas are the likeliest to be part of values.
inline constexpr std::string_view kUsualDelimiters = "\t;|,";

constexpr bool CanDelimit(char c) {
  return static_cast<signed char>(c) > 0 && c != '"' && c != '\r' && c != '\n';
}

struct Dialect {
  char delimiter = ',';
  bool quoting = true;
  bool padded = false;  ///< Spaces around a value that has no quotes are not part of it.
};

struct Field {
  std::string_view text;
  bool quoted = false;
};

/// A RowCutter.
size_t CutAfterLastRow(std::string_view text, const Dialect& dialect);

/// Splits a block into rows and fields. A quote opens a value only at its start, after any spaces.
class RowScanner {
 public:
  enum class Fault : uint8_t { kNone, kOpenQuote, kTextAfterQuote };

  RowScanner(const TextBlock& block, const Dialect& dialect);

  /// Moves to the next row, which has at least one field. False at the end.
  bool Next();

  /// These describe the current row, and last until Next.
  [[nodiscard]] std::span<const Field> fields() const { return fields_; }
  [[nodiscard]] int64_t line() const { return line_; }
  [[nodiscard]] Fault fault() const { return fault_; }
  /// As it is in the file, without its line end.
  [[nodiscard]] std::string_view text() const { return {row_start_, row_end_}; }
  /// Whether it is a line of nothing but spaces.
  [[nodiscard]] bool is_blank_line() const;

  [[nodiscard]] int64_t next_line() const { return next_line_; }
  /// Takes the rows so far out of the block that it scans.
  void Consume(TextBlock& block) const;

 private:
  /// The next delimiter or line end.
  [[nodiscard]] const char* FindFieldEnd(const char* at) const;
  /// `at` follows the opening quote. Returns the end of the field.
  const char* ScanQuoted(const char* at);
  void Unescape();

  Dialect dialect_;
  const char* next_;
  const char* end_;
  const char* row_start_ = nullptr;
  const char* row_end_ = nullptr;
  int64_t line_ = 0;
  int64_t next_line_;
  Fault fault_ = Fault::kNone;
  std::vector<Field> fields_;
  std::vector<size_t> escaped_;  ///< The fields with doubled quotes.
  std::string unescaped_;
};

}  // namespace rowferry::csv
