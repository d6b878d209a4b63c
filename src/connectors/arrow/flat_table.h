#pragma once

#include <cstdint>
#include <string_view>

#include "core/bytes.h"

namespace rowferry {

/// A table of a FlatBuffer, in which Arrow's messages describe themselves. A field that lies
/// outside the bytes counts as absent.
class FlatTable {
 public:
  /// `reference` is the position of the offset that leads to the table.
  FlatTable(std::string_view bytes, uint64_t reference)
      : bytes_(bytes), start_(reference + At<uint32_t>(reference)) {}

  /// Returns the position of the two bytes that say where a field lies, or 0 if there are none.
  [[nodiscard]] uint64_t SlotOf(uint64_t field) const {
    const uint64_t list = start_ - At<int32_t>(start_);
    const uint64_t slot = 4 + (2 * field);
    return slot < At<uint16_t>(list) && At<uint16_t>(list + slot) != 0 ? list + slot : 0;
  }

  /// Returns 0 if the field is absent.
  [[nodiscard]] uint64_t PositionOf(uint64_t field) const {
    return SlotOf(field) == 0 ? 0 : start_ + At<uint16_t>(SlotOf(field));
  }

  template <typename T>
  [[nodiscard]] T Get(uint64_t field) const {
    return PositionOf(field) == 0 ? T{} : At<T>(PositionOf(field));
  }

  [[nodiscard]] FlatTable Table(uint64_t field) const { return {bytes_, PositionOf(field)}; }

  /// Returns the bytes of a vector of structs.
  [[nodiscard]] std::string_view Structs(uint64_t field, uint64_t struct_bytes) const {
    if (PositionOf(field) == 0) return {};
    ByteReader in(bytes_);
    in.Skip(PositionOf(field) + Get<uint32_t>(field));
    return in.Take(in.U32() * struct_bytes);
  }

 private:
  template <typename T>
  [[nodiscard]] T At(uint64_t position) const {
    return ByteReader(bytes_).Skip(position).LittleEndian<T>();
  }

  std::string_view bytes_;
  uint64_t start_;
};

}  // namespace rowferry
