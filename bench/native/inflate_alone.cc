// usage: inflate_alone WORKBOOK...
// Times what no reader of these workbooks can avoid: inflating their parts, with ISA-L on one core.

#include <isa-l/igzip_lib.h>
#include <zip.h>

#include <cstdint>
#include <cstdio>
#include <ctime>
#include <memory>
#include <vector>

namespace {

using Bytes = std::vector<uint8_t>;

bool LoadDeflatedParts(const char* path, std::vector<Bytes>& parts) {
  const std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open(path, ZIP_RDONLY, nullptr),
                                                         zip_discard);
  if (!archive) return false;
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
    zip_stat_t entry;
    if (zip_stat_index(archive.get(), index, 0, &entry) != 0) return false;
    if (entry.comp_method != ZIP_CM_DEFLATE) continue;
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
        zip_fopen_index(archive.get(), index, ZIP_FL_COMPRESSED), zip_fclose);
    Bytes& part = parts.emplace_back(entry.comp_size);
    if (!file || zip_fread(file.get(), part.data(), part.size()) != std::ssize(part)) return false;
  }
  return true;
}

bool Inflate(Bytes& part, inflate_state& state, Bytes& window) {
  isal_inflate_init(&state);
  state.next_in = part.data();
  state.avail_in = static_cast<uint32_t>(part.size());
  while (state.block_state != ISAL_BLOCK_FINISH) {
    state.next_out = window.data();
    state.avail_out = static_cast<uint32_t>(window.size());
    if (isal_inflate(&state) != ISAL_DECOMP_OK) return false;
    if (state.avail_out > 0) break;
  }
  return state.block_state == ISAL_BLOCK_FINISH;
}

double Seconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<Bytes> parts;
  for (int index = 1; index < argc; ++index) {
    if (!LoadDeflatedParts(argv[index], parts)) {
      std::fprintf(stderr, "error: %s is not a readable zip archive\n", argv[index]);
      return 1;
    }
  }
  const auto state = std::make_unique<inflate_state>();
  Bytes window(size_t{512} << 10);  // Small enough to stay in the cache.

  const double wall = Seconds(CLOCK_MONOTONIC);
  const double cpu = Seconds(CLOCK_PROCESS_CPUTIME_ID);
  for (Bytes& part : parts) {
    if (!Inflate(part, *state, window)) {
      std::fputs("error: a part is damaged\n", stderr);
      return 1;
    }
  }
  std::printf("{\"seconds\": %f, \"cpu\": %f}\n", Seconds(CLOCK_MONOTONIC) - wall,
              Seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu);
  return 0;
}
