#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "connectors/hbase/rpc/stream.h"

namespace rowferry::hbase {

struct TlsSettings {
  std::string trust_store;  ///< Empty for the system's authorities.
  std::string trust_store_password;
  std::string key_store;  ///< Empty for no client certificate.
  std::string key_store_password;
  bool verify_host_name = true;
};

/// What all TLS connections to a cluster share. Any thread may use it.
class TlsClient {
 public:
  static Result<TlsClient> Make(const TlsSettings& settings);

  /// Shakes hands with `host` over `inner`.
  [[nodiscard]] Result<std::unique_ptr<Stream>> Secure(std::unique_ptr<Stream> inner,
                                                       const std::string& host) const;

 private:
  std::shared_ptr<SSL_CTX> context_;
  bool verify_host_name_ = true;
};

}  // namespace rowferry::hbase
