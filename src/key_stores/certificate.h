#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>
#include <string_view>

namespace rowferry {

using Certificate = std::shared_ptr<X509>;
using PrivateKey = std::shared_ptr<EVP_PKEY>;

/// Null if `der` is no certificate.
Certificate DecodeCertificate(std::string_view der);
std::string EncodeCertificate(const X509& certificate);

/// In the notation of RFC 2253, such as "CN=Ada,O=Example".
std::string SubjectOf(const X509& certificate);
std::string IssuerOf(const X509& certificate);
/// In decimal.
std::string SerialNumberOf(const X509& certificate);

/// Whether today is within its dates.
bool IsCurrent(const X509& certificate);
/// False if it restricts its key to other uses.
bool MaySignDocuments(X509& certificate);

}  // namespace rowferry
