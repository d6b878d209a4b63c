#pragma once

#include <cstdint>
#include <string_view>

#include "core/bytes.h"
#include "core/error.h"

namespace rowferry::biff {

/// Reads the fields of a record in order. Past the end it yields 0 and "", and is no longer ok.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

  std::string_view Bytes(size_t count) {
    if (count > rest_.size()) [[unlikely]] {
      ok_ = false;
      return rest_ = {};
    }
    const std::string_view bytes(rest_.data(), count);
    rest_.remove_prefix(count);
    return bytes;
  }
  FieldReader& Skip(size_t count) {
    Bytes(count);
    return *this;
  }

  template <typename T>
  T Read() {
    const std::string_view bytes = Bytes(sizeof(T));
    return bytes.empty() ? T{} : Load<T>(bytes.data());
  }
  uint8_t U8() { return Read<uint8_t>(); }
  uint16_t U16() { return Read<uint16_t>(); }
  uint32_t U32() { return Read<uint32_t>(); }

  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] bool ok() const { return ok_; }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

/// A record of xls or xlsb.
struct Record {
  uint32_t id = 0;
  std::string_view body;
};

inline Error Damaged(std::string_view how) {
  return DataError("the workbook is damaged: {}", how)
      .Remedy("copy or download the file again, or have Excel repair it");
}

}  // namespace rowferry::biff
