#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/values/date_letters.h"
#include "core/values/scalar_text.h"

namespace rowferry::go_etl {

/// A Joda pattern, as go-etl understands it: in English, and with a fraction of a second that may
/// be absent and loses its last zeros.
class JodaPattern {
 public:
  /// One that is not `for_reading` may leave out parts of a date, and Read then matches nothing.
  static Result<JodaPattern> Make(const std::string& pattern, bool for_reading = false);

  [[nodiscard]] const std::string& text() const { return text_; }
  bool Read(std::string_view text, Moment& moment) const;
  [[nodiscard]] std::string Format(const Moment& moment) const;

 private:
  std::string text_;
  std::vector<PatternRun> runs_;
  Notation notation_;
};

}  // namespace rowferry::go_etl
