#include "engine/digest.h"

#include <arrow/io/interfaces.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace rowferry {
namespace {

Result<std::string> Digest(InputFile& file, const Context& context) {
  ARROW_ASSIGN_OR_RAISE(const auto stream, file.OpenStream());
  XXH3_state_t state;
  XXH3_128bits_reset(&state);
  std::vector<char> piece(size_t{256} << 10);
  for (int64_t size = 1; size > 0;) {
    ARROW_RETURN_NOT_OK(context.CheckCancelled());
    ARROW_ASSIGN_OR_RAISE(size, stream->Read(std::ssize(piece), piece.data()));
    XXH3_128bits_update(&state, piece.data(), size);
  }
  const XXH128_hash_t hash = XXH3_128bits_digest(&state);
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

Result<std::map<std::string, std::string>> ContentDigests(const InputFiles& files,
                                                          Context& context) {
  std::vector<std::string> digests(files.size());
  ARROW_RETURN_NOT_OK(ParallelFor(context.pool(), files.size(), [&](size_t i) -> Status {
    if (files[i]->is_pipe()) return Status::OK();
    ARROW_ASSIGN_OR_RAISE(digests[i], Digest(*files[i], context));
    return Status::OK();
  }));
  std::map<std::string, std::string> by_path;
  for (size_t i = 0; i < files.size(); ++i) {
    if (!digests[i].empty()) by_path.emplace(files[i]->path(), digests[i]);
  }
  return by_path;
}

}  // namespace rowferry
