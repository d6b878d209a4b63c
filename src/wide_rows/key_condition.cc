#include "wide_rows/key_condition.h"

#include <algorithm>

#include "wide_rows/names.h"

namespace rowferry::wide {
namespace {

using Kind = Condition::Kind;
using Operand = Condition::Operand;

KeyRange Spanning(const KeyRange& a, const KeyRange& b) {
  const bool unbounded = a.stop.empty() || b.stop.empty();
  return {std::min(a.start, b.start), unbounded ? "" : std::max(a.stop, b.stop)};
}

bool ComparesKeyWithText(const std::vector<Operand>& operands) {
  const auto is_text = [](const Operand& operand) {
    return operand.kind == Operand::Kind::kText && operand.text.size() < kMaxKeyBytes;
  };
  return operands.size() > 1 && operands.front().text == kKeyColumn &&
         std::all_of(operands.begin() + 1, operands.end(), is_text);
}

KeyRange KeysMeetingComparison(const Condition& condition) {
  if (!ComparesKeyWithText(condition.operands)) return {};
  const std::string& text = condition.operands[1].text;
  switch (condition.kind) {
    case Kind::kEqual:
    case Kind::kIn: {
      const auto [least, greatest] =
          std::ranges::minmax_element(std::span(condition.operands).subspan(1), {}, &Operand::text);
      return {least->text, KeyAfter(greatest->text)};
    }
    case Kind::kLess:
    case Kind::kLessOrEqual:
      return {.stop = KeyAfter(text)};
    case Kind::kGreater:
    case Kind::kGreaterOrEqual:
      return {.start = text};
    case Kind::kLike:
      return KeyRange::OfPrefix(text.substr(0, text.find_first_of("%_\\")));
    default:
      return {};
  }
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth of a condition.
KeyRange KeysMeeting(const Condition& condition) {
  if (condition.kind != Kind::kAnd && condition.kind != Kind::kOr) {
    return KeysMeetingComparison(condition);
  }
  std::optional<KeyRange> keys;
  for (const Condition& child : condition.children) {
    const KeyRange part = KeysMeeting(child);
    if (!keys) keys = part;
    keys = condition.kind == Kind::kAnd ? keys->Within(part) : Spanning(*keys, part);
  }
  return keys.value_or(KeyRange{});
}

}  // namespace rowferry::wide
