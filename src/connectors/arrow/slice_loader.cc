#include "connectors/arrow/slice_loader.h"

#include <arrow/array/data.h>
#include <arrow/memory_pool.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/bit_util.h>
#include <arrow/util/bitmap_ops.h>

#include <algorithm>
#include <map>

#include "types/extensions.h"

namespace rowferry {
namespace {

Status OutsideBuffer() { return Status::Invalid("a column refers to bytes that it does not have"); }

/// The smallest range that covers some others.
struct Cover {
  void Add(int64_t first, int64_t past_last) {
    start = end == 0 ? first : std::min(start, first);
    end = std::max(end, past_last);
  }

  int64_t start = 0;
  int64_t end = 0;
};

}  // namespace

SliceLoader::BufferResult SliceLoader::Items(const std::shared_ptr<arrow::Buffer>& stored,
                                             int64_t first, int64_t count, int64_t width) {
  if (count == 0 || width == 0) return arrow::AllocateBuffer(0);
  if (!stored || first < 0 || count < 0 || count > (stored->size() / width) - first) {
    return OutsideBuffer();
  }
  const int64_t loaded = bytes_ += count * width;
  if (loaded > max_bytes_) return Status::CapacityError("");
  ARROW_ASSIGN_OR_RAISE(auto buffer, arrow::AllocateBuffer(count * width));
  ARROW_RETURN_NOT_OK(body_.Fetch(*stored, first * width, buffer->mutable_span_as<char>()));
  return buffer;
}

SliceLoader::BufferResult SliceLoader::Bits(const std::shared_ptr<arrow::Buffer>& stored,
                                            int64_t first, int64_t count) {
  const int64_t size = count == 0 ? 0 : arrow::bit_util::BytesForBits((first % 8) + count);
  ARROW_ASSIGN_OR_RAISE(const auto bytes, Items(stored, first / 8, size, 1));
  return arrow::internal::CopyBitmap(arrow::default_memory_pool(), bytes->data(), first % 8, count);
}

template <typename Offset>
Status SliceLoader::LoadByOffsets(const arrow::ArrayData& stored, int64_t first,
                                  arrow::ArrayData& slice) {
  // A column without rows need not store its one offset.
  if (slice.length == 0) {
    slice.buffers.push_back(arrow::Buffer::FromVector(std::vector<Offset>(1)));
  } else {
    ARROW_ASSIGN_OR_RAISE(slice.buffers.emplace_back(),
                          Items(stored.buffers[1], first, slice.length + 1, sizeof(Offset)));
  }
  Offset start = 0;
  Offset size = 0;
  if (slice.length > 0) {
    const std::span offsets = slice.buffers[1]->template mutable_span_as<Offset>();
    start = offsets.front();
    if (start < 0 || offsets.back() < start) return OutsideBuffer();
    size = offsets.back() - start;
    // An offset that wraps around here is out of order, which the validation finds.
    for (Offset& offset : offsets) {
      offset = static_cast<Offset>(static_cast<uint64_t>(offset) - static_cast<uint64_t>(start));
    }
  }
  if (stored.child_data.empty()) {
    return Items(stored.buffers[2], start, size, 1).Value(&slice.buffers.emplace_back());
  }
  return Load(*stored.child_data[0], start, size).Value(&slice.child_data.emplace_back());
}

Status SliceLoader::LoadViews(const arrow::ArrayData& stored, int64_t first,
                              arrow::ArrayData& slice) {
  using View = arrow::BinaryViewType::c_type;
  struct Used : Cover {
    int32_t new_index = 0;
  };
  ARROW_ASSIGN_OR_RAISE(slice.buffers.emplace_back(),
                        Items(stored.buffers[1], first, slice.length, sizeof(View)));
  const std::span views = slice.buffers[1]->mutable_span_as<View>();
  std::map<int32_t, Used> used;
  for (int64_t row = 0; row < slice.length; ++row) {
    View& view = views[row];
    if (slice.buffers[0] && !arrow::bit_util::GetBit(slice.buffers[0]->data(), row)) view = {};
    if (view.is_inline()) continue;
    if (view.ref.offset < 0) return OutsideBuffer();
    used[view.ref.buffer_index].Add(view.ref.offset, int64_t{view.ref.offset} + view.size());
  }
  for (auto& [index, range] : used) {
    if (index < 0 || index >= std::ssize(stored.buffers) - 2) return OutsideBuffer();
    range.new_index = static_cast<int32_t>(slice.buffers.size() - 2);
    ARROW_ASSIGN_OR_RAISE(
        slice.buffers.emplace_back(),
        Items(stored.buffers[index + 2], range.start, range.end - range.start, 1));
  }
  for (View& view : views) {
    if (view.is_inline()) continue;
    const Used& range = used[view.ref.buffer_index];
    view.ref.buffer_index = range.new_index;
    view.ref.offset -= static_cast<int32_t>(range.start);
  }
  return Status::OK();
}

template <typename Offset>
Status SliceLoader::LoadListViews(const arrow::ArrayData& stored, int64_t first,
                                  arrow::ArrayData& slice) {
  for (const int buffer : {1, 2}) {
    ARROW_ASSIGN_OR_RAISE(slice.buffers.emplace_back(),
                          Items(stored.buffers[buffer], first, slice.length, sizeof(Offset)));
  }
  const std::span offsets = slice.buffers[1]->template mutable_span_as<Offset>();
  const std::span sizes = slice.buffers[2]->template mutable_span_as<Offset>();
  Cover used;
  for (int64_t row = 0; row < slice.length; ++row) {
    if (slice.buffers[0] && !arrow::bit_util::GetBit(slice.buffers[0]->data(), row)) sizes[row] = 0;
    if (sizes[row] == 0) continue;
    if (offsets[row] < 0 || sizes[row] < 0 || sizes[row] > INT64_MAX - offsets[row])
      return OutsideBuffer();
    used.Add(offsets[row], int64_t{offsets[row]} + sizes[row]);
  }
  for (int64_t row = 0; row < slice.length; ++row) {
    offsets[row] = sizes[row] == 0 ? 0 : static_cast<Offset>(offsets[row] - used.start);
  }
  return Load(*stored.child_data[0], used.start, used.end - used.start)
      .Value(&slice.child_data.emplace_back());
}

Status SliceLoader::LoadUnion(const arrow::ArrayData& stored, int64_t first,
                              arrow::ArrayData& slice) {
  const auto& type = static_cast<const arrow::UnionType&>(StorageOf(*stored.type));
  ARROW_ASSIGN_OR_RAISE(slice.buffers.emplace_back(),
                        Items(stored.buffers[1], first, slice.length, 1));
  std::vector<Cover> used(stored.child_data.size(), {first, first + slice.length});
  if (type.mode() == arrow::UnionMode::DENSE) {
    ARROW_ASSIGN_OR_RAISE(slice.buffers.emplace_back(),
                          Items(stored.buffers[2], first, slice.length, sizeof(int32_t)));
    const std::span codes = slice.buffers[1]->span_as<int8_t>();
    const std::span offsets = slice.buffers[2]->mutable_span_as<int32_t>();
    std::ranges::fill(used, Cover());
    for (int64_t row = 0; row < slice.length; ++row) {
      if (codes[row] < 0 || type.child_ids()[codes[row]] < 0 || offsets[row] < 0)
        return OutsideBuffer();
      used[type.child_ids()[codes[row]]].Add(offsets[row], int64_t{offsets[row]} + 1);
    }
    for (int64_t row = 0; row < slice.length; ++row) {
      offsets[row] -= static_cast<int32_t>(used[type.child_ids()[codes[row]]].start);
    }
  }
  for (size_t i = 0; i < used.size(); ++i) {
    ARROW_ASSIGN_OR_RAISE(slice.child_data.emplace_back(),
                          Load(*stored.child_data[i], used[i].start, used[i].end - used[i].start));
  }
  return Status::OK();
}

template <typename RunEnd>
Status SliceLoader::LoadRuns(const arrow::ArrayData& stored, int64_t first,
                             arrow::ArrayData& slice) {
  const arrow::ArrayData& ends = *stored.child_data[0];
  const auto run_of = [&](int64_t row) -> Result<int64_t> {
    int64_t low = 0;
    for (int64_t high = ends.length; low < high;) {
      const int64_t middle = low + ((high - low) / 2);
      ARROW_ASSIGN_OR_RAISE(const auto end, Items(ends.buffers[1], middle, 1, sizeof(RunEnd)));
      if (*end->template data_as<RunEnd>() > row) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  };
  Cover used;
  if (slice.length > 0) {
    ARROW_ASSIGN_OR_RAISE(used.start, run_of(first));
    ARROW_ASSIGN_OR_RAISE(const int64_t last, run_of(first + slice.length - 1));
    used.end = std::max(used.start, last) + 1;
  }
  for (const auto& child : stored.child_data) {
    ARROW_ASSIGN_OR_RAISE(slice.child_data.emplace_back(),
                          Load(*child, used.start, used.end - used.start));
  }
  for (RunEnd& end : slice.child_data[0]->buffers[1]->template mutable_span_as<RunEnd>()) {
    if (end <= first) return Status::Invalid("the ends of a column's runs are out of order");
    end = static_cast<RunEnd>(std::min(end - first, slice.length));
  }
  return Status::OK();
}

Result<std::shared_ptr<arrow::ArrayData>> SliceLoader::Load(const arrow::ArrayData& stored,
                                                            int64_t first, int64_t count) {
  using arrow::Type;
  if (stored.length < 0 || count > stored.length - first) return OutsideBuffer();
  const arrow::DataType& type = StorageOf(*stored.type);
  const Type::type id = type.id();
  auto slice = arrow::ArrayData::Make(stored.type, count, {nullptr}, id == Type::NA ? count : 0);
  slice->dictionary = stored.dictionary;
  if (id == Type::NA) return slice;
  if (arrow::is_union(id)) {
    ARROW_RETURN_NOT_OK(LoadUnion(stored, first, *slice));
    return slice;
  }
  if (id == Type::RUN_END_ENCODED) {
    const int width = stored.child_data[0]->type->byte_width();
    if (width == 2) ARROW_RETURN_NOT_OK(LoadRuns<int16_t>(stored, first, *slice));
    if (width == 4) ARROW_RETURN_NOT_OK(LoadRuns<int32_t>(stored, first, *slice));
    if (width == 8) ARROW_RETURN_NOT_OK(LoadRuns<int64_t>(stored, first, *slice));
    return slice;
  }
  if (stored.null_count != 0) {
    ARROW_ASSIGN_OR_RAISE(slice->buffers[0], Bits(stored.buffers[0], first, count));
    slice->null_count = count - arrow::internal::CountSetBits(slice->buffers[0]->data(), 0, count);
  }
  if (id == Type::BOOL) {
    ARROW_ASSIGN_OR_RAISE(slice->buffers.emplace_back(), Bits(stored.buffers[1], first, count));
  } else if (arrow::is_binary_like(id) || id == Type::LIST || id == Type::MAP) {
    ARROW_RETURN_NOT_OK(LoadByOffsets<int32_t>(stored, first, *slice));
  } else if (arrow::is_large_binary_like(id) || id == Type::LARGE_LIST) {
    ARROW_RETURN_NOT_OK(LoadByOffsets<int64_t>(stored, first, *slice));
  } else if (arrow::is_binary_view_like(id)) {
    ARROW_RETURN_NOT_OK(LoadViews(stored, first, *slice));
  } else if (id == Type::LIST_VIEW) {
    ARROW_RETURN_NOT_OK(LoadListViews<int32_t>(stored, first, *slice));
  } else if (id == Type::LARGE_LIST_VIEW) {
    ARROW_RETURN_NOT_OK(LoadListViews<int64_t>(stored, first, *slice));
  } else if (id == Type::STRUCT || id == Type::FIXED_SIZE_LIST) {
    const int64_t each =
        id == Type::STRUCT ? 1 : static_cast<const arrow::FixedSizeListType&>(type).list_size();
    for (const auto& part : stored.child_data) {
      if (each < 0 || (each > 0 && first + count > part->length / each)) return OutsideBuffer();
      ARROW_ASSIGN_OR_RAISE(slice->child_data.emplace_back(),
                            Load(*part, first * each, count * each));
    }
  } else {
    ARROW_ASSIGN_OR_RAISE(slice->buffers.emplace_back(),
                          Items(stored.buffers[1], first, count, type.byte_width()));
  }
  return slice;
}

}  // namespace rowferry
