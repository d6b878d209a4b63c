#include "connectors/parquet/pages/snappy.h"

#include <array>
#include <cstring>

#include "core/bytes.h"

// A stream is its size and then elements, each of which starts with a tag. An element is a literal,
// or a copy of earlier output whose offset takes one, two or four more bytes.

namespace rowferry {
namespace {

constexpr size_t kSnappyLiteral = 0;
constexpr size_t kSnappyFarCopy = 3;
/// Beyond this, the tag of a literal says how many bytes hold its length.
constexpr size_t kLongestTaggedLiteral = 60;
constexpr size_t kLongestSnappyCopy = 64;
constexpr size_t kShortElement = 16;
static_assert(kLongestSnappyCopy <= PaddedBytes::kPadding);

/// The offset of a literal counts as 0.
struct SnappyTag {
  uint32_t offset_mask = 0;  ///< The part of the next four bytes that belongs to the offset.
  uint32_t offset_base = 0;
  uint32_t length = 0;
  /// From this offset on, one move of kShortElement bytes makes the element.
  uint32_t least_easy_offset = 0;
};

constexpr auto kSnappyTags = [] {
  constexpr std::array<uint32_t, 4> kMasks{0, 0xFF, 0xFFFF, 0};
  std::array<SnappyTag, 256> tags{};
  for (unsigned byte = 0; byte < tags.size(); ++byte) {
    const unsigned kind = byte & 3;
    SnappyTag& tag = tags[byte];
    tag = {.offset_mask = kMasks[kind],
           .offset_base = kind == 1 ? (byte >> 5) << 8 : 0,
           .length = kind == 1 ? ((byte >> 2) & 7) + 4 : (byte >> 2) + 1};
    if (kind != kSnappyLiteral) tag.least_easy_offset = tag.length;
    if (tag.length > kShortElement) tag.least_easy_offset = UINT32_MAX;
  }
  return tags;
}();

template <size_t kSize>
void MoveBytes(const char* from, char* to) {
  const auto bytes = Load<std::array<char, kSize>>(from);
  std::memcpy(to, bytes.data(), kSize);
}

void CopyEarlierOutput(size_t offset, size_t length, char* out) {
  const char* const from = out - offset;
  if (offset >= length) {
    MoveBytes<kLongestSnappyCopy>(from, out);
  } else if (offset >= 8) {
    for (size_t done = 0; done < length; done += 8) MoveBytes<8>(from + done, out + done);
  } else {
    for (size_t done = 0; done < length; ++done) out[done] = from[done];
  }
}

/// An element that starts within either range may pass its end by no more than the padding.
bool ExpandElements(std::string_view elements, std::span<char> room) {
  const char* in = elements.data();
  const char* const in_end = in + elements.size();
  char* out = room.data();
  const char* const out_end = out + room.size();
  while (in < in_end && out < out_end) {
    const size_t byte = static_cast<uint8_t>(*in++);
    const size_t kind = byte & 3;
    const SnappyTag& tag = kSnappyTags[byte];
    size_t length = tag.length;
    size_t offset = (Load<uint32_t>(in) & tag.offset_mask) + tag.offset_base;
    const auto written = static_cast<size_t>(out - room.data());
    if (offset >= tag.least_easy_offset && offset <= written) [[likely]] {
      // Most elements are short, and whether the next is a literal cannot be predicted. So both
      // kinds share a path without a branch.
      const bool is_literal = kind == kSnappyLiteral;
      MoveBytes<kShortElement>(__builtin_unpredictable(is_literal) ? in : out - offset, out);
      in += __builtin_unpredictable(is_literal) ? (byte >> 2) + 1 : kind;
    } else if (kind != kSnappyLiteral) {
      if (kind == kSnappyFarCopy) offset = Load<uint32_t>(in);
      if (offset == 0 || offset > written) return false;
      CopyEarlierOutput(offset, length, out);
      in += kind == kSnappyFarCopy ? 4 : kind;
    } else if (length <= kLongestTaggedLiteral) {
      MoveBytes<kLongestSnappyCopy>(in, out);
      in += length;
    } else {
      const size_t digits = length - kLongestTaggedLiteral;
      length = (Load<uint32_t>(in) & (UINT32_MAX >> (32 - (8 * digits)))) + size_t{1};
      in += digits;
      if (std::cmp_greater(length, std::min(in_end - in, out_end - out))) return false;
      std::memcpy(out, in, length);
      in += length;
    }
    out += length;
  }
  return in == in_end && out == out_end;
}

}  // namespace

Result<PaddedBytes> DecompressSnappy(const PaddedBytes& stored, int64_t size) {
  const auto damaged = [] { return Status::Invalid("a page is not valid Snappy of its size"); };
  ByteReader in(stored.view);
  // The longest copy takes three bytes.
  if (std::cmp_not_equal(in.Varint(), size) || !in.ok() ||
      size / int64_t{kLongestSnappyCopy} > std::ssize(stored.view) / 3) {
    return damaged();
  }
  ARROW_ASSIGN_OR_RAISE(PaddedBytes plain, PaddedBytes::Allocate(size));
  if (!ExpandElements(in.rest(), plain.room())) return damaged();
  return plain;
}

}  // namespace rowferry
