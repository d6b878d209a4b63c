#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>
#include <vector>

#include "core/error.h"

namespace rowferry {

/// Certificates, and perhaps the private key of the first.
struct KeyStore {
  std::vector<std::shared_ptr<X509>> certificates;
  std::shared_ptr<EVP_PKEY> key;
};

/// Reads a JKS, PKCS12 or PEM file, whichever its content is.
Result<KeyStore> ReadKeyStore(const std::string& path, const std::string& password);

}  // namespace rowferry
