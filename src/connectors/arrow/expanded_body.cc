#include "connectors/arrow/expanded_body.h"

#include <arrow/array/data.h>
#include <arrow/util/compression.h>

#include <algorithm>
#include <array>
#include <deque>
#include <vector>

#include "core/bytes.h"
#include "spill/spool.h"

// A buffer of a compressed batch is its real size in eight bytes, and then one frame. A size of -1
// says that the bytes follow as they are.

namespace rowferry {
namespace {

constexpr int64_t kSizeBytes = sizeof(int64_t);
constexpr int64_t kExpansionStepBytes = 256 << 10;

Status WrongExpandedSize() { return Status::Invalid("a buffer has another size than it claims"); }

struct PackedBuffer {
  std::shared_ptr<arrow::Buffer>* place = nullptr;  ///< Is where its column holds it.
  bool is_compressed = true;
  int64_t start = 0;  ///< Its position in the expanded body.
  int64_t size = 0;
};

/// Copies the column's description on the way, so that its buffers may be replaced.
Status ListPacked(const LazyBody& body, std::shared_ptr<arrow::ArrayData>& column,
                  std::vector<PackedBuffer>& found) {
  column = column->Copy();
  for (std::shared_ptr<arrow::Buffer>& buffer : column->buffers) {
    if (!buffer || buffer->size() == 0) continue;
    std::array<char, kSizeBytes> claim{};
    if (buffer->size() < kSizeBytes) return WrongExpandedSize();
    ARROW_RETURN_NOT_OK(body.Fetch(*buffer, 0, claim));
    PackedBuffer packed{.place = &buffer, .size = Load<int64_t>(claim.data())};
    if (packed.size == -1) packed = {&buffer, false, 0, buffer->size() - kSizeBytes};
    if (!found.empty()) packed.start = found.back().start + found.back().size;
    if (packed.size < 0) return WrongExpandedSize();
    if (packed.size > (kMaxSpoolGiB << 30) - packed.start) {
      return DataError("a record batch decompresses to more than {} GiB", kMaxSpoolGiB)
          .Remedy("write the file with smaller batches");
    }
    found.push_back(packed);
  }
  for (auto& child : column->child_data) ARROW_RETURN_NOT_OK(ListPacked(body, child, found));
  return Status::OK();
}

Status Expand(const LazyBody& body, const PackedBuffer& packed, arrow::util::Codec& codec,
              Spool& out, const Context& context) {
  const arrow::Buffer& stored = **packed.place;
  ARROW_ASSIGN_OR_RAISE(const auto decompressor, codec.MakeDecompressor());
  ARROW_ASSIGN_OR_RAISE(const auto input, arrow::AllocateBuffer(kExpansionStepBytes));
  ARROW_ASSIGN_OR_RAISE(const auto output, arrow::AllocateBuffer(kExpansionStepBytes));
  const int64_t end = out.size() + packed.size;
  std::span<char> unused;
  for (int64_t fetched = kSizeBytes;;) {
    ARROW_RETURN_NOT_OK(context.CheckCancelled());
    if (unused.empty()) {
      unused = input->mutable_span_as<char>().first(
          std::min(kExpansionStepBytes, stored.size() - fetched));
      ARROW_RETURN_NOT_OK(body.Fetch(stored, fetched, unused));
      fetched += std::ssize(unused);
    }
    if (!packed.is_compressed) {
      if (unused.empty()) return Status::OK();
      ARROW_RETURN_NOT_OK(out.Append(std::string_view(std::exchange(unused, {}))));
      continue;
    }
    ARROW_ASSIGN_OR_RAISE(
        const auto step,
        decompressor->Decompress(std::ssize(unused), reinterpret_cast<uint8_t*>(unused.data()),
                                 output->size(), output->mutable_data()));
    unused = unused.subspan(step.bytes_read);
    if (step.bytes_written > end - out.size()) return WrongExpandedSize();
    ARROW_RETURN_NOT_OK(out.Append(std::string_view(*output).substr(0, step.bytes_written)));
    if (decompressor->IsFinished() && out.size() == end) return Status::OK();
    if (step.bytes_read == 0 && step.bytes_written == 0) return WrongExpandedSize();
  }
}

/// Each task fills one spool with some consecutive buffers.
struct ExpandedParts {
  explicit ExpandedParts(MemoryBudget& budget) : memory(budget) {}

  Status Fetch(int64_t offset, std::span<char> out) const {
    const size_t part = std::ranges::upper_bound(starts, offset) - starts.begin() - 1;
    return spools[part].ReadAt(offset - starts[part], out);
  }

  Reservation memory;
  std::vector<int64_t> starts;
  std::deque<Spool> spools;
};

}  // namespace

Result<std::shared_ptr<LazyBody>> ExpandBody(const LazyBody& body,
                                             std::span<std::shared_ptr<arrow::ArrayData>> columns,
                                             Context& context) {
  constexpr int64_t kMostParts = 8;
  std::vector<PackedBuffer> buffers;
  for (auto& column : columns) ARROW_RETURN_NOT_OK(ListPacked(body, column, buffers));
  const int64_t size = buffers.empty() ? 0 : buffers.back().start + buffers.back().size;

  const auto parts = std::make_shared<ExpandedParts>(context.memory());
  std::vector<std::span<const PackedBuffer>> work;
  for (std::span<const PackedBuffer> rest = buffers; !rest.empty();) {
    size_t count = 0;
    int64_t bytes = 0;
    while (count < rest.size() && bytes <= size / kMostParts) bytes += rest[count++].size;
    const bool fits = parts->memory.TryGrow(bytes, context.memory().source_share() / 4 * 3);
    parts->starts.push_back(rest.front().start);
    parts->spools.emplace_back(context, fits ? INT64_MAX : 0);
    work.push_back(rest.first(count));
    rest = rest.subspan(count);
  }
  ARROW_RETURN_NOT_OK(ParallelFor(context.pool(), work.size(), [&](size_t part) -> Status {
    ARROW_ASSIGN_OR_RAISE(const auto codec, arrow::util::Codec::Create(body.compression));
    for (const PackedBuffer& packed : work[part]) {
      ARROW_RETURN_NOT_OK(Expand(body, packed, *codec, parts->spools[part], context));
    }
    return Status::OK();
  }));

  ARROW_ASSIGN_OR_RAISE(auto expanded,
                        LazyBody::Make(size + 1, [parts](int64_t offset, std::span<char> out) {
                          return parts->Fetch(offset, out);
                        }));
  for (const PackedBuffer& packed : buffers) {
    *packed.place = arrow::SliceBuffer(expanded, packed.start, packed.size);
  }
  return expanded;
}

}  // namespace rowferry
