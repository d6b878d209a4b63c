#pragma once

#include "workbook/compound/compound_file.h"
#include "workbook/protection/encryption/package_key.h"

// The compound file around an encrypted xlsx or xlsb.

namespace rowferry::protection {

bool HoldsEncryptedPackage(const CompoundFile& file);
Result<std::unique_ptr<Lock>> ReadPackageLock(const CompoundFile& file);
/// Takes the EncryptionInfo and EncryptedPackage streams.
Result<std::unique_ptr<Lock>> ReadPackageLock(std::string_view header, File package);

/// A stream that takes a zip package. The file starts with sizes, so nothing reaches `out` until
/// the stream is closed.
std::shared_ptr<arrow::io::OutputStream> EncryptPackage(
    std::shared_ptr<arrow::io::OutputStream> out, PackageSeal seal, int64_t memory_bytes,
    Context& context);

}  // namespace rowferry::protection
