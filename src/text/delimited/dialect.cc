#include <algorithm>

#include "core/text.h"
#include "text/delimited/layout.h"
#include "text/delimited/options.h"
#include "text/encoding.h"

namespace rowferry::csv {
namespace {

bool IsBinary(char c) {
  return static_cast<unsigned char>(c) < ' ' && !std::string_view("\t\n\r\f\x1A").contains(c);
}

// Whether there are several rows, all with the same number of several fields.
bool IsRegular(std::string_view text, char delimiter) {
  const Dialect dialect{.delimiter = delimiter};
  const TextBlock block = TextBlock::Of(text.substr(0, CutAfterLastRow(text, dialect)), 1);
  RowScanner rows(block, dialect);
  size_t width = 0;
  int count = 0;
  for (; rows.Next(); ++count) {
    if (count == 0) width = rows.fields().size();
    if (width < 2 || rows.fields().size() != width) return false;
  }
  return count > 1;
}

}  // namespace

Recognition Recognise(std::string_view head) {
  const std::string text = HeadAsUtf8(head);
  // Exports have the odd control character, and one byte in ten of binary data is one.
  if (std::ranges::count_if(text, IsBinary) * 50 > std::ssize(text)) {
    return Recognition::kNo;
  }
  const std::string_view start = Trim(text).substr(0, 1);
  if (start == "{" || start == "[" || start == "<") return Recognition::kPossible;
  const bool regular =
      std::ranges::any_of(kUsualDelimiters, [&text](char c) { return IsRegular(text, c); });
  return regular ? Recognition::kLikely : Recognition::kPossible;
}

Result<std::optional<char>> DelimiterOf(const Option& option, const Options& options) {
  if (!options.Has(option)) return std::nullopt;
  const std::string text = options.Text(option);
  if (ToLower(text) == "tab" || text == "\\t") return '\t';
  if (text.size() == 1 && CanDelimit(text.front())) return text.front();
  return UsageError("--{} cannot be {}", option.name, Quoted(text))
      .Remedy("give `tab` or one ASCII character that is not a double quote or a line end");
}

}  // namespace rowferry::csv
