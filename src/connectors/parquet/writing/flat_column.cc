#include <arrow/array/array_binary.h>
#include <arrow/array/array_dict.h>
#include <arrow/util/bit_util.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "connectors/parquet/writing/column_chunk.h"
#include "connectors/parquet/writing/dictionary.h"
#include "connectors/parquet/writing/page_writer.h"
#include "core/bytes.h"

namespace rowferry {
namespace {

using Compression = parquet::Compression::type;

/// Stores `value_of(row)` for each row that is not null, and may store one more past the end.
template <typename T, typename ValueOf>
T* Gather(const arrow::Array& piece, T* out, ValueOf value_of) {
  const int64_t rows = piece.length();
  if (piece.null_count() == 0) {
    for (int64_t row = 0; row < rows; ++row) out[row] = value_of(row);
    return out + rows;
  }
  const uint8_t* present = piece.null_bitmap_data();
  const int64_t offset = piece.offset();
  for (int64_t row = 0; row < rows; ++row) {
    *out = value_of(row);
    out += arrow::bit_util::GetBit(present, offset + row) ? 1 : 0;
  }
  return out;
}

struct HashBits {
  uint32_t operator()(uint64_t bits) const {
    constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
    return static_cast<uint32_t>(((bits ^ (bits >> 29)) * kGoldenRatio) >> 32);
  }
};

/// Works on bits, so that -0.0 and every NaN stay what they are.
template <typename Bits>
Result<ColumnChunk> EncodeNumbers(const arrow::ArrayVector& pieces, PageWriter& pages,
                                  Bounds bounds) {
  const Scratch<Bits> gathered(pages.values() + 1);
  Bits* next = gathered.data();
  for (const auto& piece : pieces) {
    const Bits* stored = piece->data()->GetValues<Bits>(1);
    next = piece->null_count() == 0
               ? std::copy_n(stored, piece->length(), next)
               : Gather(*piece, next, [stored](int64_t row) { return stored[row]; });
  }
  const std::span<const Bits> values(gathered.data(), next);

  Dictionary<Bits, HashBits> dictionary;
  const Scratch<uint32_t> indices(values.size());
  if (TryDictionary(dictionary, indices.span(),
                    [&](size_t at) { return dictionary.IndexOf(values[at]); })) {
    const auto entries = dictionary.entries();
    ARROW_RETURN_NOT_OK(pages.AddDictionary(BytesOf(entries), entries.size()));
    ARROW_RETURN_NOT_OK(pages.AddIndices(indices.span(), entries.size()));
    // The entries have the bounds of all values, but not their number of NaN.
    Bounds of_entries = bounds;
    of_entries.SeeNumbers(BytesOf(entries));
    if (of_entries.nans() == 0) return pages.Finish(of_entries);
  }
  for (auto rest = values; !pages.done();) {
    const size_t count = std::min(rest.size(), PageWriter::kPageValues);
    ARROW_RETURN_NOT_OK(pages.AddPlain(BytesOf(rest.first(count)), count));
    rest = rest.subspan(count);
  }
  bounds.SeeNumbers(BytesOf(values));
  return pages.Finish(bounds);
}

using Texts = std::span<const std::string_view>;

/// Four overlapping words cover a text of the usual length for a label. Loading them needs no
/// branch on the length, which a processor could not predict.
using LabelWords = std::array<uint64_t, 4>;

bool FitsLabelWords(std::string_view text) { return text.size() <= sizeof(LabelWords); }

[[gnu::always_inline]] inline LabelWords WordsOf(std::string_view text) {
  const char* const bytes = text.data();
  const size_t size = text.size();
  if (size >= 8) {
    const size_t step = std::min<size_t>(size - 8, 8);
    return {Load<uint64_t>(bytes), Load<uint64_t>(bytes + step),
            Load<uint64_t>(bytes + size - 8 - step), Load<uint64_t>(bytes + size - 8)};
  }
  if (size >= 4) return {Load<uint32_t>(bytes), 0, Load<uint32_t>(bytes + size - 4), 0};
  if (size == 0) return {};
  return {Load<uint8_t>(bytes), Load<uint8_t>(bytes + (size / 2)), Load<uint8_t>(bytes + size - 1)};
}

struct HashText {
  [[gnu::always_inline]] uint32_t operator()(std::string_view text) const {
    if (!FitsLabelWords(text)) return static_cast<uint32_t>(XXH3_64bits(text.data(), text.size()));
    const auto mix = [](uint64_t a, uint64_t b) {
      const auto product = static_cast<unsigned __int128>(a) * b;
      return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
    };
    const LabelWords words = WordsOf(text);
    return HashBits()(mix(words[0] ^ XXH_PRIME64_1, words[1] ^ XXH_PRIME64_2) + text.size() +
                      mix(words[2] ^ XXH_PRIME64_3, words[3] ^ XXH_PRIME64_4));
  }
};

struct EqualText {
  [[gnu::always_inline]] bool operator()(std::string_view a, std::string_view b) const {
    if (a.size() != b.size() || !FitsLabelWords(b)) return a == b;
    const LabelWords x = WordsOf(a);
    const LabelWords y = WordsOf(b);
    return ((x[0] ^ y[0]) | (x[1] ^ y[1]) | (x[2] ^ y[2]) | (x[3] ^ y[3])) == 0;
  }
};

/// Caches the dictionary index of a text by its address, which is the same each time a code
/// repeats. A repeated code thus needs neither hashing nor comparing of its text.
class IndexByAddress {
 public:
  explicit IndexByAddress(size_t values)
      : slots_(std::bit_ceil(std::clamp<size_t>(values / 2, 2, size_t{1} << 16))),
        shift_(32 - std::countr_zero(slots_.size())) {
    std::ranges::fill(slots_.span(), Slot());
  }

  template <typename Compute>
  uint32_t Get(std::string_view text, const Compute& compute) {
    Slot& slot = slots_[HashBits()(std::bit_cast<uintptr_t>(text.data())) >> shift_];
    if (slot.address != text.data() || slot.size != text.size()) {
      slot = {
          .address = text.data(), .size = static_cast<uint32_t>(text.size()), .index = compute()};
    }
    return slot.index;
  }

 private:
  struct Slot {
    const char* address = nullptr;
    uint32_t size = UINT32_MAX;
    uint32_t index = 0;
  };

  Scratch<Slot> slots_;
  int shift_;
};

template <typename Offset>
auto TextReader(const arrow::ArrayData& texts) {
  return [offsets = texts.GetValues<Offset>(1), bytes = texts.GetValues<char>(2, 0)](int64_t row) {
    return std::string_view(bytes + offsets[row], offsets[row + 1] - offsets[row]);
  };
}

std::string_view* GatherTexts(const arrow::Array& piece, std::string_view* out) {
  if (piece.null_count() == piece.length()) return out;
  const arrow::ArrayData& data = *piece.data();
  if (arrow::is_binary_like(piece.type_id())) return Gather(piece, out, TextReader<int32_t>(data));
  if (piece.type_id() != arrow::Type::DICTIONARY) {
    return Gather(piece, out, TextReader<int64_t>(data));
  }
  // The code of a null may be anything, so nulls are dropped before codes are looked up.
  const Scratch<int32_t> codes(piece.length() + 1);
  int32_t* end = Gather(piece, codes.data(),
                        [stored = data.GetValues<int32_t>(1)](int64_t row) { return stored[row]; });
  return std::transform(codes.data(), end, out, TextReader<int64_t>(*data.dictionary));
}

size_t PlainSize(std::string_view text) { return sizeof(uint32_t) + text.size(); }

size_t PlainSize(Texts texts) {
  size_t size = 0;
  for (const std::string_view text : texts) size += PlainSize(text);
  return size;
}

/// Four overlapping moves copy a text of a usual length, without a branch on that length.
char* StoreText(std::string_view text, char* out) {
  constexpr size_t kMove = 16;
  if (text.size() < kMove || text.size() > 4 * kMove) return StoreBytes(text, out);
  const size_t last = text.size() - kMove;
  const size_t step = std::min(last, kMove);
  std::memcpy(out, text.data(), kMove);
  std::memcpy(out + step, text.data() + step, kMove);
  std::memcpy(out + last - step, text.data() + last - step, kMove);
  std::memcpy(out + last, text.data() + last, kMove);
  return out + text.size();
}

void WritePlain(Texts texts, char* out, Bounds& bounds) {
  // Texts are prefetched, because a column's texts lie far apart in a workbook's shared strings.
  constexpr size_t kAhead = 16;
  for (size_t at = 0; at < texts.size(); ++at) {
    const std::string_view later = texts[std::min(at + kAhead, texts.size() - 1)];
    __builtin_prefetch(later.data());
    __builtin_prefetch(later.data() + later.size());
    const std::string_view text = texts[at];
    const auto size = static_cast<uint32_t>(text.size());
    std::memcpy(out, &size, sizeof(size));
    out = StoreText(text, out + sizeof(size));
  }
  bounds.SeeTexts(texts);
}

Status AddPlainTexts(Texts texts, PageWriter& pages, Bounds& bounds) {
  constexpr size_t kPageBytes = size_t{256} << 10;
  while (!pages.done()) {
    size_t count = 0;
    size_t size = 0;
    while (count < texts.size() && size < kPageBytes) size += PlainSize(texts[count++]);
    const Scratch<char> plain(size);
    WritePlain(texts.first(count), plain.data(), bounds);
    ARROW_RETURN_NOT_OK(pages.AddPlain(BytesOf(plain.span()), count));
    texts = texts.subspan(count);
  }
  return Status::OK();
}

Result<ColumnChunk> EncodeTexts(const arrow::ArrayVector& pieces, PageWriter& pages) {
  // The limit exists because a reader must hold a dictionary whole in memory.
  constexpr size_t kMaxDictionaryBytes = size_t{4} << 20;
  const Scratch<std::string_view> gathered(pages.values() + 1);
  std::string_view* next = gathered.data();
  for (const auto& piece : pieces) next = GatherTexts(*piece, next);
  const Texts texts(gathered.data(), next);

  Dictionary<std::string_view, HashText, EqualText> dictionary;
  const Scratch<uint32_t> indices(texts.size());
  const auto by_text = [&](size_t at) { return dictionary.IndexOf(texts[at]); };
  bool repeats = false;
  if (std::ranges::contains(pieces, arrow::Type::DICTIONARY, &arrow::Array::type_id)) {
    IndexByAddress known(texts.size());
    repeats = TryDictionary(dictionary, indices.span(), [&](size_t at) {
      return known.Get(texts[at], [&] { return by_text(at); });
    });
  } else {
    repeats = TryDictionary(dictionary, indices.span(), by_text);
  }

  Bounds bounds(parquet::Type::BYTE_ARRAY);
  const Texts entries = dictionary.entries();
  if (repeats && PlainSize(entries) <= kMaxDictionaryBytes) {
    const Scratch<char> plain(PlainSize(entries));
    WritePlain(entries, plain.data(), bounds);
    ARROW_RETURN_NOT_OK(pages.AddDictionary(BytesOf(plain.span()), entries.size()));
    ARROW_RETURN_NOT_OK(pages.AddIndices(indices.span(), entries.size()));
  } else {
    ARROW_RETURN_NOT_OK(AddPlainTexts(texts, pages, bounds));
  }
  return pages.Finish(bounds);
}

}  // namespace

bool IsFlat(const arrow::DataType& type) {
  switch (type.id()) {
    case arrow::Type::INT32:
    case arrow::Type::INT64:
    case arrow::Type::FLOAT:
    case arrow::Type::DOUBLE:
    case arrow::Type::DATE32:
    case arrow::Type::TIME64:
    case arrow::Type::DURATION:
      return true;
    case arrow::Type::TIMESTAMP:
      return static_cast<const arrow::TimestampType&>(type).unit() != arrow::TimeUnit::SECOND;
    default:
      return arrow::is_base_binary_like(type.id());
  }
}

Result<ColumnChunk> EncodeFlatColumn(const arrow::Field& field, const arrow::ArrayVector& pieces,
                                     Compression compression) {
  PageWriter pages(pieces, field.nullable());
  const arrow::DataType& type = *field.type();
  ARROW_RETURN_NOT_OK(pages.Start(compression));
  if (arrow::is_base_binary_like(type.id())) return EncodeTexts(pieces, pages);
  using parquet::Type;
  const bool floating = arrow::is_floating(type.id());
  if (type.byte_width() == sizeof(uint32_t)) {
    return EncodeNumbers<uint32_t>(pieces, pages, Bounds(floating ? Type::FLOAT : Type::INT32));
  }
  return EncodeNumbers<uint64_t>(pieces, pages, Bounds(floating ? Type::DOUBLE : Type::INT64));
}

}  // namespace rowferry
