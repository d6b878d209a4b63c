#pragma once

#include <functional>
#include <span>

#include "workbook/protection/encryption/lock.h"

// The three ciphers of an xls file: XOR, RC4 and RC4 CryptoAPI.

namespace rowferry::protection {

/// For one thread at a time. The RC4 ciphers encrypt just as they decrypt.
class RecordCipher {
 public:
  virtual ~RecordCipher() = default;
  /// `bytes` are at `position` in the stream, and within a record of `record_size` bytes.
  virtual Status Apply(int64_t position, size_t record_size, std::span<char> bytes) = 0;
};

using MakeRecordCipher = std::function<Result<std::unique_ptr<RecordCipher>>()>;

/// What a FILEPASS record says.
struct FilePass {
  static Result<FilePass> Parse(std::string_view body);

  std::string scheme;
  /// Gives an empty function if the password is wrong.
  std::function<Result<MakeRecordCipher>(std::string_view password)> try_password;
};

struct RecordSeal {
  /// With RC4 CryptoAPI and a key of 128 bits, which is the best that the format has.
  static Result<RecordSeal> Make(std::string_view password);

  std::string file_pass;  ///< The body of that record.
  std::unique_ptr<RecordCipher> cipher;
};

}  // namespace rowferry::protection
