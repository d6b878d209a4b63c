#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rowferry::elasticsearch {

struct Instant {
  int64_t seconds = 0;  ///< Since 1970, in UTC.
  int64_t nanos = 0;    ///< Never negative.

  bool operator==(const Instant&) const = default;
};

/// A pattern of java.time, such as yyyy-MM-dd['T'HH:mm], with English names. As on the server,
/// parts that a text lacks are those of 1970-01-01T00:00Z. Unlike DatePattern, which forgives
/// what people type, it must read and write each text just as the server does.
class JavaPattern {
 public:
  /// Nothing if it has a letter that is not supported.
  static std::optional<JavaPattern> Compile(std::string_view pattern);

  [[nodiscard]] std::optional<Instant> Parse(std::string_view text) const;
  /// In UTC. It leaves out what the pattern has no place for.
  [[nodiscard]] std::string Format(Instant instant) const;
  [[nodiscard]] bool has_time() const;

  struct Token {
    char letter = 0;  ///< A pattern letter, a bracket, or 0 for a literal.
    std::string literal;
    int width = 1;
    int digits_after = 0;  ///< Of the numbers that follow it without a separator.
  };

 private:
  std::vector<Token> tokens_;
};

}  // namespace rowferry::elasticsearch
