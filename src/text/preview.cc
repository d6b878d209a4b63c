#include "text/preview.h"

#include "core/text.h"
#include "storage/local_input.h"
#include "text/blocks.h"

namespace rowferry {

std::optional<Preview> Preview::Of(const ScanRequest& request, const InputFiles& files) {
  constexpr int64_t kBytesOfAMoment = 16 << 20;
  if (!request.is_preview || !request.limit || request.where) return std::nullopt;
  int64_t bytes = 0;
  for (const auto& file : files) bytes += PinnedFacts(*file).size;
  if (bytes <= kBytesOfAMoment) return std::nullopt;
  return Preview(*request.limit);
}

Status Preview::ForEachFile(const InputFiles& files, const std::optional<Preview>& preview,
                            Context& context, const std::function<Status(size_t)>& work) {
  const auto work_on = [&](size_t i) {
    const LongRowTurn turn;
    return At({.location = files[i]->path()}, work(i));
  };
  if (!preview) return ParallelFor(context.pool(), files.size(), work_on);
  for (size_t i = 0; i < files.size() && !preview->is_full(); ++i) ARROW_RETURN_NOT_OK(work_on(i));
  return Status::OK();
}

void Preview::Announce(Context& context) const {
  context.Say(Severity::kNote,
              fmt::format("the columns and types are those of the first {}; rowferry inspect gives "
                          "those of all rows, which a copy writes",
                          Counted(rows_, "row")));
}

}  // namespace rowferry
