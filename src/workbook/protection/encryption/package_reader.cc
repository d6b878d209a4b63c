#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

#include "workbook/biff/bytes.h"
#include "workbook/protection/encryption/agile.h"
#include "workbook/protection/encryption/package.h"
#include "workbook/protection/encryption/standard.h"

namespace rowferry::protection {
namespace {

// A header has about 1 KiB, and as much again for each certificate that can open the file.
constexpr int64_t kLargestHeader = 1 << 20;

}  // namespace

bool HoldsEncryptedPackage(const CompoundFile& file) { return file.Has("EncryptedPackage"); }

Result<std::unique_ptr<Lock>> ReadPackageLock(const CompoundFile& file) {
  if (!file.Has("EncryptionInfo"))
    return UnknownEncryption("rights management or a sensitivity label");
  ARROW_ASSIGN_OR_RAISE(const File stream, file.OpenStream("EncryptionInfo"));
  ARROW_ASSIGN_OR_RAISE(const auto header, stream->ReadAt(0, kLargestHeader));
  ARROW_ASSIGN_OR_RAISE(File package, file.OpenStream("EncryptedPackage"));
  return ReadPackageLock(std::string_view(*header), std::move(package));
}

Result<std::unique_ptr<Lock>> ReadPackageLock(std::string_view header, File package) {
  biff::FieldReader in(header);
  const uint16_t major = in.U16();
  const uint16_t minor = in.U16();
  if (!in.Skip(4).ok()) return DamagedEncryption("its header is cut short");
  if (major == 4 && minor == 4) return ReadAgileLock(in.rest(), std::move(package));
  if (major >= 2 && major <= 4 && minor == 2) return ReadStandardLock(header, std::move(package));
  if (major == 1 && minor == 1) return UnknownEncryption("RC4 around a zip package");
  if (minor == 3) return UnknownEncryption("a third party's extension");
  return DamagedEncryption(fmt::format("its header has the unknown version {}.{}", major, minor));
}

}  // namespace rowferry::protection
