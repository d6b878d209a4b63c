#include "workbook/containers/encryption/package.h"

#include <arrow/io/interfaces.h>

#include "core/base64.h"
#include "core/text.h"
#include "workbook/containers/package/package.h"

namespace rowferry::protection {
namespace {

using crypto::Direction;
using namespace std::string_view_literals;

constexpr int64_t kExcelSpins = 100'000;
// This is the format's own limit. So many spins take a few seconds.
constexpr int64_t kMaxSpins = 10'000'000;
constexpr int64_t kDigestPieceBytes = 128 << 10;
constexpr std::string_view kPasswordEncryptor =
    "http://schemas.microsoft.com/office/2006/keyEncryptor/password";

// Each encrypted value of the header has a key or an IV of its own, which is derived with one of
// these block keys.
constexpr auto kVerifierBlock = "\xFE\xA7\xD2\x76\x3B\x4B\x9E\x79"sv;
constexpr auto kVerifierHashBlock = "\xD7\xAA\x0F\x6D\x30\x61\x34\x4E"sv;
constexpr auto kKeyBlock = "\x14\x6E\x0B\xE7\xAB\xAC\xD0\xD6"sv;
constexpr auto kIntegrityKeyBlock = "\x5F\xB2\xAD\x01\x0C\xB9\xE1\xF6"sv;
constexpr auto kIntegrityCodeBlock = "\xA0\x67\x7F\x02\xB2\x2C\x84\x33"sv;

/// The key that is derived from the password. It encrypts the verifier and the package's key.
class PasswordKey {
 public:
  static Result<PasswordKey> Derive(const Suite& suite, const std::string& salt,
                                    std::string_view password, int64_t spins,
                                    const Context& context) {
    ARROW_ASSIGN_OR_RAISE(crypto::Hash hash, suite.MakeHash());
    ARROW_ASSIGN_OR_RAISE(std::string digest,
                          StretchPassword(hash, salt, password, spins, context));
    return PasswordKey(suite, salt, std::move(hash), std::move(digest));
  }

  Result<std::string> Apply(Direction direction, std::string_view block, std::string value) {
    return suite_.Apply(direction, hash_.Of({digest_, block}), salt_, std::move(value));
  }

  std::string Digest(std::string_view verifier) { return hash_.Of({verifier}); }

 private:
  PasswordKey(const Suite& suite, std::string salt, crypto::Hash hash, std::string digest)
      : suite_(suite), salt_(std::move(salt)), hash_(std::move(hash)), digest_(std::move(digest)) {}

  Suite suite_;
  std::string salt_;
  crypto::Hash hash_;
  std::string digest_;
};

Result<std::string> ApplyToIntegrity(const PackageKey& key, Direction direction,
                                     std::string_view block, std::string value) {
  ARROW_ASSIGN_OR_RAISE(crypto::Hash hash, key.suite.MakeHash());
  return key.suite.Apply(direction, key.key, hash.Of({key.salt, block}), std::move(value));
}

Result<std::string> ReadBytes(pugi::xml_node node, const char* name, size_t least) {
  std::optional<std::string> bytes = FromBase64(node.attribute(name).value());
  if (!bytes || bytes->size() < least) {
    return DamagedEncryption(fmt::format("its header has no valid {}", name));
  }
  return *std::move(bytes);
}

Result<Suite> ReadSuite(pugi::xml_node node) {
  const std::string_view cipher = node.attribute("cipherAlgorithm").value();
  const std::string_view chaining = node.attribute("cipherChaining").value();
  const std::string_view hash = node.attribute("hashAlgorithm").value();
  if (cipher.empty() || hash.empty()) return DamagedEncryption("its header names no algorithms");
  Suite suite{.hash = FindRow(kHashes, &HashAlgorithm::office_name, hash),
              .chaining = chaining == "ChainingModeCFB" ? Chaining::kCfb : Chaining::kCbc};
  // The specification writes SHA-1 with a hyphen, and Office without.
  if (suite.hash == nullptr) suite.hash = FindRow(kHashes, &HashAlgorithm::title, hash);
  if (suite.hash == nullptr) return UnknownEncryption("the hash " + Quoted(hash));
  const size_t bits = node.attribute("keyBits").as_uint();
  for (const CipherAlgorithm& known : kCiphers) {
    if (known.office_name == cipher && known.key_bytes * 8 == bits) suite.cipher = &known;
  }
  const bool is_chained = suite.chaining == Chaining::kCfb || chaining == "ChainingModeCBC";
  if (suite.cipher == nullptr || !is_chained || !suite.is_available()) {
    return UnknownEncryption(
        fmt::format("{} of {} bits in {}", Quoted(cipher), bits, Quoted(chaining)));
  }
  return suite;
}

class AgileLock final : public Lock {
 public:
  explicit AgileLock(File package) : package_(std::move(package)) {}

  Status Load(pugi::xml_node root) {
    const pugi::xml_node data = Child(root, "keyData");
    ARROW_ASSIGN_OR_RAISE(data_suite_, ReadSuite(data));
    ARROW_ASSIGN_OR_RAISE(data_salt_, ReadBytes(data, "saltValue", 1));
    // Excel always writes this element, so a file without it has had its integrity check removed.
    const pugi::xml_node integrity = Child(root, "dataIntegrity");
    ARROW_ASSIGN_OR_RAISE(integrity_key_, ReadBytes(integrity, "encryptedHmacKey", 1));
    ARROW_ASSIGN_OR_RAISE(integrity_code_,
                          ReadBytes(integrity, "encryptedHmacValue", data_suite_.hash->bytes));
    const pugi::xml_node encryptors = Child(root, "keyEncryptors");
    if (encryptors.first_child().empty()) return DamagedEncryption("its header holds no key");
    const pugi::xml_node encryptor = encryptors.find_child(
        [](pugi::xml_node node) { return node.attribute("uri").value() == kPasswordEncryptor; });
    if (encryptor.empty()) return UnknownEncryption("a certificate");
    return LoadEncryptor(Child(encryptor, "encryptedKey"));
  }

  [[nodiscard]] std::string scheme() const override { return "Agile, " + data_suite_.Describe(); }

  [[nodiscard]] Result<File> Open(std::string_view password,
                                  const Context& context) const override {
    ARROW_ASSIGN_OR_RAISE(PasswordKey guard,
                          PasswordKey::Derive(suite_, salt_, password, spins_, context));
    ARROW_ASSIGN_OR_RAISE(const std::string verifier,
                          guard.Apply(Direction::kDecrypt, kVerifierBlock, verifier_));
    ARROW_ASSIGN_OR_RAISE(const std::string digest,
                          guard.Apply(Direction::kDecrypt, kVerifierHashBlock, verifier_hash_));
    if (!digest.starts_with(guard.Digest(verifier.substr(0, salt_.size())))) return File();
    PackageKey key{.suite = data_suite_, .salt = data_salt_};
    ARROW_ASSIGN_OR_RAISE(key.key, guard.Apply(Direction::kDecrypt, kKeyBlock, key_));
    ARROW_RETURN_NOT_OK(CheckIntegrity(key, context));
    return DecryptPackage(package_, std::move(key));
  }

 private:
  Status LoadEncryptor(pugi::xml_node node) {
    ARROW_ASSIGN_OR_RAISE(suite_, ReadSuite(node));
    spins_ = node.attribute("spinCount").as_llong(-1);
    if (spins_ < 0) return DamagedEncryption("its header has no valid spinCount");
    if (spins_ > kMaxSpins) {
      return DataError("the workbook asks for {} iterations of its password, past the limit of {}",
                       fmt::group_digits(spins_), fmt::group_digits(kMaxSpins));
    }
    ARROW_ASSIGN_OR_RAISE(salt_, ReadBytes(node, "saltValue", 1));
    ARROW_ASSIGN_OR_RAISE(verifier_, ReadBytes(node, "encryptedVerifierHashInput", salt_.size()));
    ARROW_ASSIGN_OR_RAISE(verifier_hash_,
                          ReadBytes(node, "encryptedVerifierHashValue", suite_.hash->bytes));
    return ReadBytes(node, "encryptedKeyValue", data_suite_.cipher->key_bytes).Value(&key_);
  }

  /// Returns the lengths of the stream that the integrity code may cover: the whole stream or, if
  /// the container has added bytes, the package with its padding. Each length includes every byte
  /// that is decrypted.
  [[nodiscard]] Result<std::vector<int64_t>> SignedSizes() const {
    ARROW_ASSIGN_OR_RAISE(const int64_t stored, package_->GetSize());
    std::vector<int64_t> sizes{stored};
    uint64_t plain = 0;
    ARROW_RETURN_NOT_OK(package_->ReadAt(0, sizeof plain, &plain));
    if (std::cmp_greater(plain, stored)) return sizes;
    const size_t padded = data_suite_.RoundUpToBlocks(plain);
    // CFB needs no padding, yet Apache POI adds a byte of it with some ciphers.
    const bool is_cfb = data_suite_.chaining == Chaining::kCfb;
    for (const size_t size : {is_cfb ? plain : padded, is_cfb ? plain + 1 : padded, padded,
                              padded + data_suite_.cipher->block_bytes}) {
      const int64_t whole = kSizeFieldBytes + static_cast<int64_t>(size);
      if (whole < stored && whole != sizes.back()) sizes.push_back(whole);
    }
    return sizes;
  }

  /// This check comes before any row is given out, since rows that reach a store cannot be taken
  /// back.
  [[nodiscard]] Status CheckIntegrity(const PackageKey& key, const Context& context) const {
    ARROW_ASSIGN_OR_RAISE(
        const std::string secret,
        ApplyToIntegrity(key, Direction::kDecrypt, kIntegrityKeyBlock, integrity_key_));
    ARROW_ASSIGN_OR_RAISE(
        const std::string expected,
        ApplyToIntegrity(key, Direction::kDecrypt, kIntegrityCodeBlock, integrity_code_));
    const HashAlgorithm& hash = *data_suite_.hash;
    ARROW_ASSIGN_OR_RAISE(const std::vector<int64_t> sizes, SignedSizes());
    std::string piece;
    for (const int64_t size : sizes) {
      ARROW_ASSIGN_OR_RAISE(auto hmac,
                            crypto::Hmac::Make(hash.office_name, secret.substr(0, hash.bytes)));
      for (int64_t position = 0; position < size; position += kDigestPieceBytes) {
        ARROW_RETURN_NOT_OK(context.CheckCancelled());
        piece.resize(std::min(kDigestPieceBytes, size - position));
        ARROW_RETURN_NOT_OK(package_->ReadAt(position, std::ssize(piece),
                                             /*allow_short_read=*/false, piece.data()));
        hmac.Add(piece);
      }
      ARROW_ASSIGN_OR_RAISE(const std::string actual, hmac.Finish());
      if (expected.starts_with(actual)) return Status::OK();
    }
    return DamagedEncryption("the password is right, but the content fails its integrity check");
  }

  File package_;
  Suite data_suite_;
  std::string data_salt_;
  Suite suite_;
  std::string salt_;
  int64_t spins_ = 0;
  // The following members are encrypted.
  std::string verifier_;
  std::string verifier_hash_;
  std::string key_;
  std::string integrity_key_;
  std::string integrity_code_;
};

std::string SuiteAttributes(const Suite& suite, std::string_view salt) {
  return fmt::format(R"(saltSize="{}" blockSize="{}" keyBits="{}" hashSize="{}" )"
                     R"(cipherAlgorithm="{}" cipherChaining="ChainingMode{}" hashAlgorithm="{}" )"
                     R"(saltValue="{}")",
                     salt.size(), suite.cipher->block_bytes, suite.cipher->key_bytes * 8,
                     suite.hash->bytes, suite.cipher->office_name,
                     suite.chaining == Chaining::kCfb ? "CFB" : "CBC", suite.hash->office_name,
                     ToBase64(salt));
}

Result<std::string> EncryptorXml(const PackageKey& key, std::string_view password,
                                 const Context& context) {
  const size_t salt_bytes = key.salt.size();
  ARROW_ASSIGN_OR_RAISE(const std::string salt, crypto::RandomBytes(salt_bytes));
  ARROW_ASSIGN_OR_RAISE(const std::string plain_verifier, crypto::RandomBytes(salt_bytes));
  ARROW_ASSIGN_OR_RAISE(PasswordKey guard,
                        PasswordKey::Derive(key.suite, salt, password, kExcelSpins, context));
  ARROW_ASSIGN_OR_RAISE(const std::string verifier,
                        guard.Apply(Direction::kEncrypt, kVerifierBlock, plain_verifier));
  ARROW_ASSIGN_OR_RAISE(
      const std::string digest,
      guard.Apply(Direction::kEncrypt, kVerifierHashBlock, guard.Digest(plain_verifier)));
  ARROW_ASSIGN_OR_RAISE(const std::string value,
                        guard.Apply(Direction::kEncrypt, kKeyBlock, key.key));
  return fmt::format(R"(<keyEncryptor uri="{}"><p:encryptedKey spinCount="{}" {} )"
                     R"(encryptedVerifierHashInput="{}" encryptedVerifierHashValue="{}" )"
                     R"(encryptedKeyValue="{}"/></keyEncryptor>)",
                     kPasswordEncryptor, kExcelSpins, SuiteAttributes(key.suite, salt),
                     ToBase64(verifier), ToBase64(digest), ToBase64(value));
}

}  // namespace

Result<std::unique_ptr<Lock>> ReadAgileLock(std::string_view xml, File package) {
  pugi::xml_document document;
  if (!document.load_buffer(xml.data(), xml.size())) {
    return DamagedEncryption("its header is not valid XML");
  }
  auto lock = std::make_unique<AgileLock>(std::move(package));
  ARROW_RETURN_NOT_OK(lock->Load(document.document_element()));
  return lock;
}

Result<PackageSeal> MakeAgileSeal(const Suite& suite, std::string_view password,
                                  const Context& context) {
  PackageKey key{.suite = suite};
  ARROW_ASSIGN_OR_RAISE(key.key, crypto::RandomBytes(suite.cipher->key_bytes));
  ARROW_ASSIGN_OR_RAISE(key.salt, crypto::RandomBytes(suite.cipher->block_bytes));
  ARROW_ASSIGN_OR_RAISE(const std::string integrity_key, crypto::RandomBytes(suite.hash->bytes));
  ARROW_ASSIGN_OR_RAISE(
      const std::string hidden_key,
      ApplyToIntegrity(key, Direction::kEncrypt, kIntegrityKeyBlock, integrity_key));
  ARROW_ASSIGN_OR_RAISE(const std::string encryptor, EncryptorXml(key, password, context));
  const auto make_header = [=](const std::string& code) -> Result<std::string> {
    constexpr auto kVersionAndFlags = "\4\0\4\0\x40\0\0\0"sv;
    ARROW_ASSIGN_OR_RAISE(const std::string hidden_code,
                          ApplyToIntegrity(key, Direction::kEncrypt, kIntegrityCodeBlock, code));
    return fmt::format(
        "{}<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\r\n"
        R"(<encryption xmlns="http://schemas.microsoft.com/office/2006/encryption" xmlns:p="{}">)"
        R"(<keyData {}/><dataIntegrity encryptedHmacKey="{}" encryptedHmacValue="{}"/>)"
        R"(<keyEncryptors>{}</keyEncryptors></encryption>)",
        kVersionAndFlags, kPasswordEncryptor, SuiteAttributes(key.suite, key.salt),
        ToBase64(hidden_key), ToBase64(hidden_code), encryptor);
  };
  return PackageSeal{key, integrity_key, make_header};
}

}  // namespace rowferry::protection
