#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "storage/spill_file.h"

namespace rowferry {

/// Numbered blocks of bytes, in memory while they fit and in a temporary file from then on. Any
/// thread may use it.
class BlockSpool {
 public:
  BlockSpool(std::string folder, int64_t memory_bytes)
      : folder_(std::move(folder)), memory_left_(memory_bytes) {}

  /// Returns the block's number. They count from 0.
  Result<size_t> Append(std::string_view block);
  [[nodiscard]] Result<std::shared_ptr<const std::string>> Read(size_t number) const;
  [[nodiscard]] size_t size() const;

 private:
  struct Block {
    std::shared_ptr<const std::string> kept;
    int64_t offset = 0;
    size_t size = 0;
  };

  std::string folder_;
  int64_t memory_left_;
  mutable std::mutex mutex_;
  std::vector<Block> blocks_;
  std::unique_ptr<SpillFile> file_;
};

}  // namespace rowferry
