#include "auth/key_store.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/pkcs12.h>
#include <simdutf.h>

#include "auth/secret_file.h"
#include "core/bytes.h"

namespace rowferry {
namespace {

constexpr std::string_view kJksMagic = "\xFE\xED\xFE\xED";
constexpr size_t kSha1Bytes = 20;

template <typename T>
T* Decode(T* (*decode)(T**, const uint8_t**, long), std::string_view der) {  // NOLINT(*-int)
  const auto* next = reinterpret_cast<const uint8_t*>(der.data());
  return decode(nullptr, &next, std::ssize(der));
}

void AddCertificate(X509* certificate, KeyStore& store) {
  if (certificate != nullptr) store.certificates.emplace_back(certificate, X509_free);
}

void SetKey(EVP_PKEY* key, KeyStore& store) {
  if (key != nullptr) store.key.reset(key, EVP_PKEY_free);
}

KeyStore ReadPem(std::string_view content, std::string password) {
  const auto open = [&] {
    return std::unique_ptr<BIO, decltype(&BIO_free)>(
        BIO_new_mem_buf(std::to_address(content.begin()), static_cast<int>(content.size())),
        BIO_free);
  };
  KeyStore store;
  const auto input = open();
  while (X509* next = PEM_read_bio_X509(input.get(), nullptr, nullptr, password.data())) {
    AddCertificate(next, store);
  }
  SetKey(PEM_read_bio_PrivateKey(open().get(), nullptr, nullptr, password.data()), store);
  return store;
}

KeyStore ReadPkcs12(std::string_view content, const std::string& password) {
  const std::unique_ptr<PKCS12, decltype(&PKCS12_free)> file(Decode(d2i_PKCS12, content),
                                                             PKCS12_free);
  KeyStore store;
  EVP_PKEY* key = nullptr;
  X509* own = nullptr;
  STACK_OF(X509)* others = nullptr;
  if (!file || PKCS12_parse(file.get(), password.c_str(), &key, &own, &others) != 1) return store;
  SetKey(key, store);
  AddCertificate(own, store);
  while (X509* next = sk_X509_shift(others)) AddCertificate(next, store);
  sk_X509_free(others);
  return store;
}

/// Java hides a key behind a salt, as its XOR with a chain of SHA-1 digests of the password.
EVP_PKEY* DecryptJksKey(std::string_view der, const std::string& password) {
  const std::unique_ptr<X509_SIG, decltype(&X509_SIG_free)> info(Decode(d2i_X509_SIG, der),
                                                                 X509_SIG_free);
  if (!info) return nullptr;
  const ASN1_OCTET_STRING* octets = nullptr;
  X509_SIG_get0(info.get(), nullptr, &octets);
  ByteReader reader({reinterpret_cast<const char*>(ASN1_STRING_get0_data(octets)),
                     static_cast<size_t>(ASN1_STRING_length(octets))});
  std::string pad(reader.Take(kSha1Bytes));
  std::string key(reader.Take(reader.rest().size() - kSha1Bytes));

  std::u16string units(password.size(), u'\0');
  units.resize(simdutf::convert_utf8_to_utf16be(password.data(), password.size(), units.data()));
  const std::string secret(reinterpret_cast<const char*>(units.data()), units.size() * 2);
  for (size_t i = 0; i < key.size(); ++i) {
    if (i % kSha1Bytes == 0) {
      const std::string input = secret + pad;
      EVP_Digest(input.data(), input.size(), reinterpret_cast<uint8_t*>(pad.data()), nullptr,
                 EVP_sha1(), nullptr);
    }
    key[i] = static_cast<char>(key[i] ^ pad[i % kSha1Bytes]);
  }
  return Decode(d2i_AutoPrivateKey, key);
}

KeyStore ReadJks(std::string_view content, const std::string& password) {
  constexpr uint32_t kKeyEntry = 1;
  ByteReader reader(content);
  reader.Take(kJksMagic.size() + sizeof(uint32_t));  // And the version.
  const auto skip_name = [&] { reader.Take(reader.BigEndian<uint16_t>()); };
  KeyStore own;
  KeyStore trusted;
  for (auto entries = reader.BigEndian<uint32_t>(); entries > 0 && reader.ok(); --entries) {
    const bool has_key = reader.BigEndian<uint32_t>() == kKeyEntry;
    skip_name();
    reader.Take(sizeof(int64_t));  // The date.
    KeyStore& store = has_key && !own.key ? own : trusted;
    if (has_key) SetKey(DecryptJksKey(reader.Take(reader.BigEndian<uint32_t>()), password), store);
    for (auto left = has_key ? reader.BigEndian<uint32_t>() : 1; left > 0 && reader.ok(); --left) {
      skip_name();
      AddCertificate(Decode(d2i_X509, reader.Take(reader.BigEndian<uint32_t>())), store);
    }
  }
  std::ranges::move(trusted.certificates, std::back_inserter(own.certificates));
  return own;
}

}  // namespace

Result<KeyStore> ReadKeyStore(const std::string& path, const std::string& password) {
  ARROW_ASSIGN_OR_RAISE(const std::string content, ReadSmallFile(path));
  KeyStore store;
  if (content.starts_with(kJksMagic)) {
    store = ReadJks(content, password);
  } else if (content.contains("-----BEGIN ")) {
    store = ReadPem(content, password);
  } else {
    store = ReadPkcs12(content, password);
  }
  ERR_clear_error();
  if (!store.certificates.empty()) return store;
  return DataError("no certificate can be read from the key store")
      .At({.location = path})
      .Remedy("check its password; JKS, PEM and PKCS12 with AES or 3DES are understood");
}

}  // namespace rowferry
