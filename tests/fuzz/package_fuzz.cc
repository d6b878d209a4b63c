// The input is the parts of a zip archive, each as its name, a line end, its content and kPartEnd.
// They are packed here, since a mutation of a real archive hardly ever gets past its checksums.

#include <zlib.h>

#include <cstdint>
#include <ranges>
#include <string>

#include "reading.h"

namespace rowferry {
namespace {

constexpr std::string_view kPartEnd = "\n--part--\n";

void Put(uint64_t value, int bytes, std::string& out) {
  for (int i = 0; i < bytes; ++i) out += static_cast<char>(value >> (8 * i));
}

/// The fields that a local header and a directory entry share, for a stored entry.
std::string Description(std::string_view name, std::string_view content) {
  std::string out("\x14\0\0\0\0\0\0\0\x21\0", 10);
  Put(crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size()), 4, out);
  Put(content.size(), 4, out);
  Put(content.size(), 4, out);
  Put(name.size(), 4, out);
  return out;
}

std::string Pack(std::string_view parts) {
  std::string archive;
  std::string directory;
  int count = 0;
  for (const auto piece : std::views::split(parts, kPartEnd)) {
    const std::string_view part(piece);
    const std::string name(part.substr(0, part.find('\n')));
    if (name.size() == part.size()) continue;
    const std::string_view content = part.substr(name.size() + 1);
    const std::string description = Description(name, content);
    directory.append("PK\1\2\x14\0", 6).append(description).append(10, '\0');
    Put(archive.size(), 4, directory);
    directory += name;
    archive.append("PK\3\4").append(description).append(name).append(content);
    ++count;
  }
  const size_t start = archive.size();
  archive.append(directory).append("PK\5\6\0\0\0\0", 8);
  Put(count, 2, archive);
  Put(count, 2, archive);
  Put(directory.size(), 4, archive);
  Put(start, 6, archive);
  return archive;
}

}  // namespace
}  // namespace rowferry

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  rowferry::ReadEverything(rowferry::Pack({reinterpret_cast<const char*>(data), size}));
  return 0;
}
