#include "workbook/table/remarks.h"

#include "core/text.h"

namespace rowferry {

void Remarks::Add(Severity severity, const Place& place, const std::string& text) {
  Merge(text, {severity, place});
}

void Remarks::Merge(const std::string& text, const Remark& remark) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = remarks_.try_emplace(text, remark);
  if (is_new) return;
  entry->second.others += 1 + remark.others;
  entry->second.first = std::min(entry->second.first, remark.first);
}

void Remarks::Write(WireWriter& out) {
  const std::scoped_lock lock(mutex_);
  out.Integer(std::ssize(remarks_));
  for (const auto& [text, remark] : remarks_) {
    const Place& place = remark.first;
    out.Text(text).Integer(std::to_underlying(remark.severity)).Text(place.location);
    out.Text(place.sheet).Integer(place.row).Integer(place.sheet_column).Integer(remark.others);
  }
}

void Remarks::Read(WireReader& in) {
  for (size_t count = in.Count(); count > 0; --count) {
    const std::string text = in.Text();
    Merge(text, {.severity = static_cast<Severity>(in.Integer()),
                 .first = {.location = in.Text(),
                           .sheet = in.Text(),
                           .row = in.Integer(),
                           .sheet_column = static_cast<int32_t>(in.Integer())},
                 .others = in.Integer()});
  }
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
