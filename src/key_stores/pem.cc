#include <openssl/err.h>
#include <openssl/pem.h>

#include "crypto/openssl.h"
#include "key_stores/formats.h"

namespace rowferry::key_stores {
namespace {

using crypto::Owned;

struct Block {
  std::string label;
  std::string headers;
  std::string der;
};

Result<std::optional<Block>> NextBlock(BIO& in) {
  char* label = nullptr;
  char* headers = nullptr;
  uint8_t* der = nullptr;
  long size = 0;
  ERR_clear_error();
  if (PEM_read_bio(&in, &label, &headers, &der, &size) != 1) {
    if (ERR_GET_REASON(ERR_peek_last_error()) == PEM_R_NO_START_LINE) return std::nullopt;
    return Damaged("a PEM block is malformed");
  }
  Block block{label, headers, {reinterpret_cast<char*>(der), static_cast<size_t>(size)}};
  OPENSSL_free(label);
  OPENSSL_free(headers);
  OPENSSL_free(der);
  return block;
}

Result<PrivateKey> DecodeKey(Block block, std::string password) {
  if (block.label == PEM_STRING_PKCS8) {
    const auto encrypted = crypto::Decode<d2i_X509_SIG, X509_SIG_free>(block.der);
    if (!encrypted) return Damaged("a private key is malformed");
    return DecryptPkcs8(*encrypted, password);
  }
  // OpenSSL's traditional form names its cipher, if any, in headers.
  EVP_CIPHER_INFO cipher{};
  if (PEM_get_EVP_CIPHER_INFO(block.headers.data(), &cipher) != 1) {
    return Damaged("a private key names an unknown cipher");
  }
  long size = std::ssize(block.der);
  if (PEM_do_header(&cipher, crypto::Writable(block.der), &size, nullptr, password.data()) == 1) {
    block.der.resize(size);
    if (PrivateKey key = crypto::Decode<d2i_AutoPrivateKey, EVP_PKEY_free>(block.der)) return key;
  }
  return cipher.cipher != nullptr ? WrongPassword(password) : Damaged("a private key is malformed");
}

}  // namespace

Result<KeyStore> ParsePem(std::string_view content, const std::string& password) {
  const Owned<BIO, BIO_free> in(BIO_new_mem_buf(content.data(), static_cast<int>(content.size())));
  KeyStore store;
  while (true) {
    ARROW_ASSIGN_OR_RAISE(const std::optional<Block> block, NextBlock(*in));
    if (!block) return store;
    if (block->label.ends_with("PRIVATE KEY")) {
      store.keys.push_back(
          {.value = [key = *block, password] { return DecodeKey(key, password); }});
    } else if (block->label == PEM_STRING_X509 || block->label == PEM_STRING_X509_OLD) {
      store.certificates.push_back({.value = DecodeCertificate(block->der)});
      if (!store.certificates.back().value) return Damaged("a certificate is malformed");
    }
  }
}

}  // namespace rowferry::key_stores
