#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/values/date_letters.h"
#include "core/values/scalar_text.h"

namespace rowferry {

/// A locale's words for the parts of a date, as DatePattern::Fold gives them.
struct DateWords {
  struct Word {
    std::string text;
    int value;
  };

  std::vector<Word> months;  ///< From 1.
  std::vector<Word> weekdays;
  std::vector<Word> day_halves;  ///< 0 before noon, 1 after.
};

/// A pattern of Java's and Joda's letters. ICU's parser is of no use for it: it cuts fractions to
/// milliseconds, and reads two-digit years by today's date.
class DatePattern {
 public:
  static Result<std::shared_ptr<const DatePattern>> Make(std::string_view pattern,
                                                         std::shared_ptr<const DateWords> words);

  /// In lower case, and with plain spaces.
  static std::string Fold(std::string_view text);

  /// False unless all of `folded` is a real date or time in this pattern.
  bool Read(std::string_view folded, Moment& moment) const;

 private:
  struct Item : PatternRun {
    [[nodiscard]] bool is_numeric() const;
  };
  struct Fields;

  [[nodiscard]] bool Has(std::string_view letters) const;
  bool Take(size_t index, std::string_view& text, Fields& fields) const;
  bool TakeNumber(size_t index, std::string_view& text, Fields& fields) const;

  std::vector<Item> items_;
  std::shared_ptr<const DateWords> words_;
};

}  // namespace rowferry
