#pragma once

#include <memory>
#include <vector>

#include "connectors/elasticsearch/read/page_decoder.h"
#include "core/context.h"
#include "storage/spill_file.h"

namespace rowferry::elasticsearch {

/// Holds decoded pages until the shape of all documents is known: the first in memory, and the rest
/// in a temporary file.
class PageStore {
 public:
  PageStore(Context& context, size_t slices)
      : context_(context), slices_(slices), kept_(context.memory()) {}

  Status Add(size_t slice, Page page);
  [[nodiscard]] size_t size(size_t slice) const { return slices_[slice].size(); }
  /// Any thread may call it, once nothing more is added.
  [[nodiscard]] Result<Page> Get(size_t slice, size_t position) const;

 private:
  struct Entry {
    Page page;
    int64_t offset = 0;  ///< In the file, if the page has no hits here.
    int64_t bytes = 0;
  };

  Context& context_;
  std::vector<std::vector<Entry>> slices_;
  Reservation kept_;
  std::unique_ptr<SpillFile> file_;
};

}  // namespace rowferry::elasticsearch
