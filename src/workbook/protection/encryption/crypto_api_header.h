#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "core/error.h"

namespace rowferry::protection {

/// The header of Standard encryption in xlsx, and of RC4 CryptoAPI in xls. The hash is SHA-1.
struct CryptoApiHeader {
  static constexpr size_t kSaltBytes = 16;
  static constexpr size_t kHashBytes = 20;

  /// `bytes` start with the version.
  static Result<CryptoApiHeader> Parse(std::string_view bytes);
  [[nodiscard]] std::string Serialize() const;

  bool is_aes = false;  ///< Otherwise the cipher is RC4.
  size_t key_bytes = 0;
  std::string salt;
  /// Encrypted: as many random bytes as the salt has, and then their hash.
  std::string verifier;
};

}  // namespace rowferry::protection
