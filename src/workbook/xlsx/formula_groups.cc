#include "workbook/xlsx/formula_groups.h"

#include <algorithm>
#include <charconv>

namespace rowferry {
namespace {

bool IsLetter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
bool IsDigit(char c) { return c >= '0' && c <= '9'; }

bool IsInWord(char c) {
  return IsLetter(c) || IsDigit(c) || std::string_view("$_.\\?").contains(c) || (c & 0x80) != 0;
}

/// A cell, a column or a row, as a reference spells it.
struct Reference {
  static std::optional<Reference> Parse(std::string_view word) {
    Reference reference;
    const size_t dollar = word.starts_with('$') ? 1 : 0;
    size_t at = dollar;
    for (; at < word.size() && IsLetter(word[at]) && reference.column <= kSheetColumns; ++at) {
      reference.column = (reference.column * 26) + (word[at] | 0x20) - 'a' + 1;
    }
    reference.column_is_fixed = dollar == 1 && reference.column > 0;
    word.remove_prefix(reference.column > 0 ? at : 0);
    reference.row_is_fixed = word.starts_with('$');
    if (!word.empty()) {
      const char* end = word.data() + word.size();
      const auto parsed =
          std::from_chars(word.data() + (reference.row_is_fixed ? 1 : 0), end, reference.row);
      if (parsed.ptr != end || reference.row < 1 || reference.row > kSheetRows) return {};
    }
    if (reference.column > kSheetColumns || reference.row + reference.column == 0) return {};
    return reference;
  }

  [[nodiscard]] bool is_cell() const { return row > 0 && column > 0; }

  /// Excel wraps around the edges of the sheet.
  void AppendMoved(int32_t rows, int32_t columns, std::string& out) const {
    const auto wrap = [](int64_t index, int64_t count) {
      return ((index % count) + count) % count;
    };
    if (column > 0) {
      if (column_is_fixed) out += '$';
      out += ColumnLetters(wrap(column - 1 + (column_is_fixed ? 0 : columns), kSheetColumns));
    }
    if (row > 0) {
      if (row_is_fixed) out += '$';
      out += std::to_string(wrap(row - 1 + (row_is_fixed ? 0 : rows), kSheetRows) + 1);
    }
  }

  int32_t column = 0;  ///< From 1, and 0 for none, like the row.
  int32_t row = 0;
  bool column_is_fixed = false;
  bool row_is_fixed = false;
};

size_t WordLength(std::string_view text) {
  return std::ranges::find_if_not(text, IsInWord) - text.begin();
}

/// The length of the quoted text, sheet name or bracketed part at the start, or else 1.
size_t OpaqueLength(std::string_view text) {
  if (text[0] == '"' || text[0] == '\'')
    return std::min(text.find(text[0], 1), text.size() - 1) + 1;
  size_t at = 1;
  for (int depth = text[0] == '[' ? 1 : 0; depth > 0 && at < text.size(); ++at) {
    if (text[at] == '[') ++depth;
    if (text[at] == ']') --depth;
    if (text[at] == '\'') ++at;  // Escapes a bracket in a table's column name.
  }
  return std::min(at, text.size());
}

/// Whether what follows a word makes it the name of a function, a sheet or a table.
bool MarksName(std::string_view rest) { return rest.find_first_of("(![") == 0; }

}  // namespace

std::string MoveFormula(std::string_view formula, int32_t rows, int32_t columns) {
  std::string moved;
  while (!formula.empty()) {
    size_t length = WordLength(formula);
    const std::string_view rest = formula.substr(length);
    const std::optional<Reference> first = Reference::Parse(formula.substr(0, length));
    const size_t second_length = rest.starts_with(':') ? WordLength(rest.substr(1)) : 0;
    const std::string_view after = rest.substr(second_length > 0 ? second_length + 1 : 0);
    const std::optional<Reference> second =
        second_length > 0 ? Reference::Parse(rest.substr(1, second_length)) : std::nullopt;
    if (first && second && (first->row > 0) == (second->row > 0) &&
        (first->column > 0) == (second->column > 0) && !MarksName(after)) {
      first->AppendMoved(rows, columns, moved);
      moved += ':';
      second->AppendMoved(rows, columns, moved);
      length += second_length + 1;
    } else if (first && first->is_cell() && !MarksName(rest)) {
      first->AppendMoved(rows, columns, moved);
    } else {
      if (length == 0) length = OpaqueLength(formula);
      moved += formula.substr(0, length);
    }
    formula.remove_prefix(length);
  }
  return moved;
}

void FormulaGroups::Expand(ScannedRows& scanned) {
  auto group = scanned.formula_groups.begin();
  size_t index = 0;
  for (CellBlock& block : scanned.blocks) {
    for (CellDetail& detail : block.details) {
      for (; group != scanned.formula_groups.end() && group->detail == index; ++group) {
        Join(*group, detail);
      }
      ++index;
      const auto after = arrays_.upper_bound(detail.column);
      if (!detail.formula.empty() || after == arrays_.begin()) continue;
      const ArrayFormula& array = std::prev(after)->second;
      if (detail.row <= array.range.last.row && detail.column <= array.range.last.column) {
        detail.formula = array.text;
      }
    }
  }
}

void FormulaGroups::Join(const FormulaGroup& group, CellDetail& detail) {
  if (group.array_range) {
    const int32_t last_column = std::max(group.array_range->last.column, detail.column);
    arrays_.erase(arrays_.lower_bound(detail.column), arrays_.upper_bound(last_column));
    arrays_[detail.column] = {*group.array_range, detail.formula};
  } else if (!detail.formula.empty()) {
    shared_[*group.shared_index] = detail;
  } else if (const auto first = shared_.find(*group.shared_index); first != shared_.end()) {
    detail.formula = MoveFormula(first->second.formula, detail.row - first->second.row,
                                 detail.column - first->second.column);
  }
}

}  // namespace rowferry
