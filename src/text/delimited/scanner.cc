#include "text/delimited/scanner.h"

#include <algorithm>
#include <bit>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "core/text.h"
#include "text/text_table.h"

namespace rowferry::csv {
namespace {

// The first of three characters, of which one is a line feed: the block's padding ends the search.
inline const char* FindLineFeedOr(char one, char other, const char* at) {
#ifdef __SSE2__
  for (;; at += sizeof(__m128i)) {
    __m128i bytes;
    std::memcpy(&bytes, at, sizeof bytes);
    const __m128i hits = _mm_cmpeq_epi8(bytes, _mm_set1_epi8('\n')) |
                         _mm_cmpeq_epi8(bytes, _mm_set1_epi8(one)) |
                         _mm_cmpeq_epi8(bytes, _mm_set1_epi8(other));
    if (const auto mask = static_cast<unsigned>(_mm_movemask_epi8(hits))) {
      return at + std::countr_zero(mask);
    }
  }
#else
  while (*at != '\n' && *at != one && *at != other) ++at;
  return at;
#endif
}

bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }

bool OpensValue(std::string_view text, size_t quote, char delimiter) {
  while (quote > 0 && text[quote - 1] == ' ' && delimiter != ' ') --quote;
  return quote == 0 || text[quote - 1] == delimiter || IsLineEnd(text[quote - 1]);
}

// The position of the closing quote, or npos.
size_t FindClosingQuote(std::string_view text, size_t opening) {
  size_t quote = text.find('"', opening + 1);
  while (quote != std::string_view::npos && text.substr(quote).starts_with("\"\"")) {
    quote = text.find('"', quote + 2);
  }
  return quote;
}

}  // namespace

size_t CutAfterLastRow(std::string_view text, const Dialect& dialect) {
  if (!dialect.quoting) return CutAfterLastLine(text);
  if (text.ends_with('\r')) text.remove_suffix(1);
  std::vector<std::pair<size_t, size_t>> quoted;
  for (size_t at = text.find('"'); at < text.size(); at = text.find('"', at + 1)) {
    if (!OpensValue(text, at, dialect.delimiter)) continue;
    const size_t closing = std::min(FindClosingQuote(text, at), text.size());
    quoted.emplace_back(std::exchange(at, closing), closing);
  }
  size_t cut = text.find_last_of("\r\n") + 1;
  for (; !quoted.empty() && quoted.back().second >= cut; quoted.pop_back()) {
    if (quoted.back().first < cut) cut = text.find_last_of("\r\n", quoted.back().first) + 1;
  }
  return cut;
}

RowScanner::RowScanner(const TextBlock& block, const Dialect& dialect)
    : dialect_(dialect),
      next_(std::to_address(block.text().begin())),
      end_(std::to_address(block.text().end())),
      next_line_(block.line) {}

const char* RowScanner::FindFieldEnd(const char* at) const {
  return FindLineFeedOr('\r', dialect_.delimiter, at);
}

const char* RowScanner::ScanQuoted(const char* at) {
  const char* start = at;
  for (;; ++at) {
    at = FindLineFeedOr('\r', '"', at);
    if (at >= end_) {
      fault_ = Fault::kOpenQuote;
      fields_.push_back({.text = {start, end_}, .quoted = true});
      return end_;
    }
    if (*at != '"') {
      if (*at == '\n' || at[1] != '\n') ++next_line_;
    } else if (at[1] == '"') {
      if (escaped_.empty() || escaped_.back() != fields_.size()) escaped_.push_back(fields_.size());
      ++at;
    } else {
      break;
    }
  }
  fields_.push_back({.text = {start, at++}, .quoted = true});
  while (*at == ' ' && dialect_.delimiter != ' ') ++at;
  if (*at == dialect_.delimiter || IsLineEnd(*at)) return at;
  fault_ = Fault::kTextAfterQuote;
  return FindFieldEnd(at);
}

bool RowScanner::Next() {
  if (next_ >= end_) return false;
  fields_.clear();
  fault_ = Fault::kNone;
  line_ = next_line_;
  row_start_ = next_;
  const char delimiter = dialect_.delimiter;
  const char* at = next_;
  for (;; ++at) {
    const char* start = at;
    while (*at == ' ' && delimiter != ' ') ++at;
    if (*at == '"' && dialect_.quoting) {
      at = ScanQuoted(at + 1);
    } else {
      at = FindFieldEnd(at);
      Field& field = fields_.emplace_back();
      field.text = dialect_.padded ? Trim({start, at}) : std::string_view(start, at);
    }
    if (*at != delimiter) break;
    // Past the widest table, one filled field is enough to show that the row is too wide.
    if (fields_.size() > kMostTextColumns + 1 &&
        (fields_.back().text.empty() || !fields_[fields_.size() - 2].text.empty())) {
      fields_.pop_back();
      if (!escaped_.empty() && escaped_.back() == fields_.size()) escaped_.pop_back();
    }
  }
  row_end_ = at;
  next_ = std::min(at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1), end_);
  ++next_line_;
  if (!escaped_.empty()) Unescape();
  return true;
}

void RowScanner::Unescape() {
  unescaped_.resize(std::max(unescaped_.size(), text().size()));
  char* out = unescaped_.data();
  for (const size_t index : escaped_) {
    const std::string_view text = fields_[index].text;
    const char* start = out;
    for (size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) *out++ = text[i];
    fields_[index].text = {start, out};
  }
  escaped_.clear();
}

bool RowScanner::is_blank_line() const {
  return fields_.size() == 1 && !fields_.front().quoted && Trim(fields_.front().text).empty();
}

void RowScanner::Consume(TextBlock& block) const {
  block.start = next_ - block.bytes.data();
  block.line = next_line_;
}

}  // namespace rowferry::csv
