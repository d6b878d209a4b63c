#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace rowferry::writing {

static_assert(std::endian::native == std::endian::little);

/// Builds a binary structure field by field. Each call keeps the low bits of its value.
class Bytes {
 public:
  Bytes& U8(uint64_t value) { return Low(value, 1); }
  Bytes& U16(uint64_t value) { return Low(value, 2); }
  Bytes& U32(uint64_t value) { return Low(value, 4); }
  Bytes& U64(uint64_t value) { return Low(value, 8); }
  Bytes& F64(double value) { return U64(std::bit_cast<uint64_t>(value)); }
  Bytes& Raw(std::string_view bytes) {
    bytes_ += bytes;
    return *this;
  }
  Bytes& Utf16(std::u16string_view units) {
    return Raw({reinterpret_cast<const char*>(units.data()), units.size() * 2});
  }
  Bytes& Fill(size_t count, char byte = '\0') {
    bytes_.append(count, byte);
    return *this;
  }
  Bytes& PadToMultipleOf(size_t unit, char byte = '\0') {
    return Fill((unit - size() % unit) % unit, byte);
  }

  void Clear() { bytes_.clear(); }
  [[nodiscard]] size_t size() const { return bytes_.size(); }
  // NOLINTNEXTLINE(google-explicit-constructor): it is used wherever bytes are.
  operator std::string_view() const { return bytes_; }

 private:
  Bytes& Low(uint64_t value, size_t count) {
    return Raw({reinterpret_cast<const char*>(&value), count});
  }

  std::string bytes_;
};

}  // namespace rowferry::writing
