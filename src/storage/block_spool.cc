#include "storage/block_spool.h"

namespace rowferry {

Result<size_t> BlockSpool::Append(std::string_view block) {
  const std::scoped_lock lock(mutex_);
  memory_left_ -= std::ssize(block);
  if (memory_left_ >= 0) {
    blocks_.push_back({.kept = std::make_shared<const std::string>(block)});
  } else {
    if (!file_) {
      ARROW_ASSIGN_OR_RAISE(file_, SpillFile::Create(folder_));
    }
    const int64_t offset = file_->size();
    ARROW_RETURN_NOT_OK(file_->Append(block));
    blocks_.push_back({.offset = offset, .size = block.size()});
  }
  return blocks_.size() - 1;
}

Result<std::shared_ptr<const std::string>> BlockSpool::Read(size_t number) const {
  std::unique_lock lock(mutex_);
  const Block block = blocks_[number];
  lock.unlock();
  if (block.kept) return block.kept;
  std::string bytes;
  Status status;
  bytes.resize_and_overwrite(block.size, [&](char* out, size_t) {
    status = file_->ReadAt(block.offset, {out, block.size});
    return block.size;
  });
  ARROW_RETURN_NOT_OK(status);
  return std::make_shared<const std::string>(std::move(bytes));
}

size_t BlockSpool::size() const {
  const std::scoped_lock lock(mutex_);
  return blocks_.size();
}

}  // namespace rowferry
