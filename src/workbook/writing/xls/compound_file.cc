#include "workbook/writing/xls/compound_file.h"

#include <arrow/io/interfaces.h>

#include <algorithm>
#include <vector>

#include "workbook/writing/bytes.h"

// The file holds, in this order: the header, the streams, the directory, the table that chains the
// sectors (FAT), and the list of that table's own sectors (DIFAT), which starts in the header.

namespace rowferry::writing {
namespace {

constexpr int64_t kSectorBytes = 512;
constexpr int64_t kIdsPerSector = kSectorBytes / 4;
constexpr int64_t kIdsInHeader = 109;
// A shorter stream would belong in a second, finer system of sectors.
constexpr int64_t kMinStreamBytes = 4096;

constexpr uint32_t kDifatSector = 0xFFFFFFFC;
constexpr uint32_t kFatSector = 0xFFFFFFFD;
constexpr uint32_t kEndOfChain = 0xFFFFFFFE;
constexpr uint32_t kNone = 0xFFFFFFFF;

int64_t DivideUp(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }
int64_t StoredSize(const CompoundStream& stream) { return std::max(stream.size, kMinStreamBytes); }

/// Where everything is, in sectors.
struct Layout {
  explicit Layout(const std::array<CompoundStream, 3>& streams) {
    for (const CompoundStream& stream : streams) {
      stream_starts.push_back(directory);
      directory += DivideUp(StoredSize(stream), kSectorBytes);
    }
    while (fat_count * kIdsPerSector < fat() + fat_count + difat_count) {
      ++fat_count;
      difat_count = DivideUp(std::max<int64_t>(fat_count - kIdsInHeader, 0), kIdsPerSector - 1);
    }
  }

  [[nodiscard]] int64_t fat() const { return directory + 1; }
  [[nodiscard]] int64_t difat() const { return fat() + fat_count; }
  [[nodiscard]] int64_t FatSector(int64_t index) const {
    return index < fat_count ? fat() + index : kNone;
  }
  [[nodiscard]] int64_t DifatSector(int64_t index) const {
    return index < difat_count ? difat() + index : kEndOfChain;
  }
  [[nodiscard]] int64_t FatEntry(int64_t sector) const {
    if (sector >= difat() + difat_count) return kNone;
    if (sector >= fat()) return sector >= difat() ? kDifatSector : kFatSector;
    const bool is_last =
        sector + 1 >= directory || std::ranges::contains(stream_starts, sector + 1);
    return is_last ? kEndOfChain : sector + 1;
  }

  std::vector<int64_t> stream_starts;
  int64_t directory = 0;
  int64_t fat_count = 0;
  int64_t difat_count = 0;
};

Bytes Header(const Layout& layout) {
  Bytes header = Bytes().U64(0xE11AB1A1E011CFD0).Fill(16);
  // The version, the byte order, and the sizes of the two kinds of sector as powers of two.
  header.U16(0x3E).U16(3).U16(0xFFFE).U16(9).U16(6).Fill(10);
  header.U32(layout.fat_count).U32(layout.directory).U32(0).U32(kMinStreamBytes);
  header.U32(kEndOfChain).U32(0).U32(layout.DifatSector(0)).U32(layout.difat_count);
  for (int64_t i = 0; i < kIdsInHeader; ++i) header.U32(layout.FatSector(i));
  return header;
}

struct DirectoryEntry {
  std::u16string_view name;
  bool is_root = false;
  uint32_t left = kNone;
  uint32_t right = kNone;
  uint32_t child = kNone;
  int64_t start = kEndOfChain;
  int64_t size = 0;
};

void AddEntry(Bytes& out, const DirectoryEntry& entry) {
  constexpr uint8_t kBlack = 1;
  out.Utf16(entry.name).PadToMultipleOf(64).U16(2 * (entry.name.size() + 1));
  out.U8(entry.is_root ? 5 : 2).U8(kBlack).U32(entry.left).U32(entry.right).U32(entry.child);
  if (entry.is_root) {
    out.U32(0x00020820).U32(0).U64(0x46000000000000C0);  // The class of Excel's workbooks.
  } else {
    out.Fill(16);
  }
  out.Fill(20).U32(entry.start).U64(entry.size);  // After flags and times, all zero.
}

/// The streams make a search tree, with the second at its top.
Bytes Directory(const std::array<CompoundStream, 3>& streams, const Layout& layout) {
  Bytes directory;
  AddEntry(directory, {.name = u"Root Entry", .is_root = true, .child = 2});
  for (size_t i = 0; i < streams.size(); ++i) {
    AddEntry(directory, {.name = streams[i].name,
                         .left = i == 1 ? 1 : kNone,
                         .right = i == 1 ? 3 : kNone,
                         .start = layout.stream_starts[i],
                         .size = StoredSize(streams[i])});
  }
  return directory;
}

Status WriteSectorTables(const Layout& layout, arrow::io::OutputStream& out) {
  for (int64_t i = 0; i < layout.fat_count; ++i) {
    Bytes sector;
    for (int64_t k = 0; k < kIdsPerSector; ++k) sector.U32(layout.FatEntry(i * kIdsPerSector + k));
    ARROW_RETURN_NOT_OK(out.Write(sector));
  }
  for (int64_t i = 0, listed = kIdsInHeader; i < layout.difat_count; ++i) {
    Bytes sector;
    for (int64_t k = 1; k < kIdsPerSector; ++k) sector.U32(layout.FatSector(listed++));
    ARROW_RETURN_NOT_OK(out.Write(sector.U32(layout.DifatSector(i + 1))));
  }
  return Status::OK();
}

}  // namespace

Status WriteCompoundFile(const std::array<CompoundStream, 3>& streams,
                         arrow::io::OutputStream& out) {
  const Layout layout(streams);
  ARROW_RETURN_NOT_OK(out.Write(Header(layout)));
  for (const CompoundStream& stream : streams) {
    ARROW_RETURN_NOT_OK(stream.write());
    const int64_t padded_size = DivideUp(StoredSize(stream), kSectorBytes) * kSectorBytes;
    ARROW_RETURN_NOT_OK(out.Write(Bytes().Fill(padded_size - stream.size)));
  }
  ARROW_RETURN_NOT_OK(out.Write(Directory(streams, layout)));
  return WriteSectorTables(layout, out);
}

}  // namespace rowferry::writing
