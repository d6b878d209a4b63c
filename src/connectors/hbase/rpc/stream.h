#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "auth/sasl.h"

namespace rowferry::hbase {

/// Bytes to and from a server, for one thread at a time. After a failure it is of no more use.
class Stream {
 public:
  virtual ~Stream() = default;

  virtual Status Write(std::string_view bytes) = 0;
  /// Waits for at least one byte. The end of the stream is a failure.
  virtual Result<size_t> ReadSome(std::span<char> out) = 0;

  Status Read(std::span<char> out);
  Result<int32_t> ReadInt32();
  /// Refuses a size that is negative or above `most`.
  Result<std::string> ReadBytes(int32_t size, int32_t most);
  /// Writes the size as an int32 first.
  Status WriteSized(std::string_view bytes);
};

/// Signs or encrypts all that passes, as `login` has agreed.
std::unique_ptr<Stream> ProtectStream(std::unique_ptr<Stream> inner,
                                      std::unique_ptr<SaslClient> login);

}  // namespace rowferry::hbase
