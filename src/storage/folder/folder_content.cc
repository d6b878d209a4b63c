#include "storage/folder/folder_content.h"

#include <algorithm>
#include <charconv>

#include "storage/listing.h"
#include "storage/local_disk.h"
#include "storage/partition_columns.h"

namespace rowferry {
namespace {

constexpr std::string_view kPartPrefix = "part-";

std::optional<int64_t> PartNumber(std::string_view name) {
  const size_t dot = name.find('.');
  if (!name.starts_with(kPartPrefix) || dot == std::string_view::npos) return std::nullopt;
  uint32_t number = 0;
  std::from_chars(name.begin() + kPartPrefix.size(), name.end(), number);
  if (PartName(number, name.substr(dot)) != name) return std::nullopt;
  return number;
}

Status Collect(FileSystem& disk, const HeldFile& folder, std::vector<HeldFile>& files) {
  ARROW_ASSIGN_OR_RAISE(const auto entries, disk.List(folder.path));
  for (const FolderEntry& entry : entries) {
    const bool is_folder = entry.kind == FolderEntry::Kind::kFolder;
    if (IsBookkeeping(entry.name, is_folder)) continue;
    HeldFile held = folder;
    held.path = JoinPath(folder.path, entry.name);
    if (const auto partition = ParsePartitionFolderName(entry.name); partition && is_folder) {
      held.keys.push_back(partition->key);
      held.partition = JoinPath(held.partition, PartitionFolderName(*partition));
      ARROW_RETURN_NOT_OK(Collect(disk, held, files));
      continue;
    }
    if (entry.kind == FolderEntry::Kind::kFile) held.number = PartNumber(entry.name);
    files.push_back(std::move(held));
  }
  return Status::OK();
}

}  // namespace

Result<std::vector<HeldFile>> ListHeldFiles(FileSystem& disk, const std::string& folder) {
  std::vector<HeldFile> files;
  ARROW_ASSIGN_OR_RAISE(const FileFacts facts, disk.Examine(folder));
  if (facts.kind != FileFacts::Kind::kFolder) return files;
  ARROW_RETURN_NOT_OK(Collect(disk, {.path = folder}, files));
  std::ranges::sort(files, {}, &HeldFile::path);
  return files;
}

std::string PartName(int64_t number, std::string_view suffix) {
  return fmt::format("{}{:06}{}", kPartPrefix, number, suffix);
}

}  // namespace rowferry
