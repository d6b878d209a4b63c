#include "workbook/table/remarks.h"

#include "core/text.h"

namespace rowferry {

void Remarks::Add(Severity severity, const Place& place, const std::string& text) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = remarks_.try_emplace(text, severity, place);
  if (is_new) return;
  ++entry->second.others;
  entry->second.first = std::min(entry->second.first, place);
}

void Remarks::SayAll(Context& context) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [text, remark] : std::exchange(remarks_, {})) {
    const std::string others =
        remark.others > 0 ? fmt::format(" and {} more", Counted(remark.others, "")) : "";
    context.Say(remark.severity, fmt::format("{}{}: {}", remark.first.ToString(), others, text));
  }
}

}  // namespace rowferry
