#pragma once

#include <cstdint>
#include <string_view>

#include "core/values/json.h"
#include "text/blocks.h"

namespace rowferry::jsonl {

/// How the objects of a file are set apart.
enum class Framing : uint8_t {
  kLines,
  kArray,     ///< They are the items of one array.
  kIndented,  ///< They follow each other, each over many lines.
};

/// Looks at the top of a file, and moves past the bracket that opens an array.
Result<Framing> FindFraming(TextBlockReader& reader);

/// A RowCutter.
size_t CutAfterLastRecord(std::string_view text, Framing framing);

/// Yields the records of a block: the texts that should each be one object.
class RecordScanner {
 public:
  RecordScanner(const TextBlock& block, Framing framing);

  /// False at the end.
  Result<bool> Next();

  /// These describe the current record, and last until Next.
  [[nodiscard]] std::string_view text() const { return record_; }
  [[nodiscard]] int64_t line() const { return line_; }
  /// Fails unless it is an object.
  Result<const JsonValue*> Parse();

  /// Takes the records so far out of the block that it scans.
  void Consume(TextBlock& block) const;

 private:
  void Advance(size_t size);
  bool NextLine();
  Result<bool> NextValue();

  Framing framing_;
  bool is_last_block_;
  std::string_view rest_;
  int64_t rest_line_;
  std::string_view record_;
  int64_t line_ = 0;
  JsonParser parser_;
};

/// Fails with the line of the first byte that is not UTF-8.
Status CheckEncoding(const TextBlock& block);

}  // namespace rowferry::jsonl
