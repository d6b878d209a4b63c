#pragma once

#include "workbook/protection/encryption/record_ciphers.h"

// The encryption of the Workbook stream of an xls file.

namespace rowferry::protection {

/// Null if the stream is not encrypted. The decrypted stream has the same offsets, and a record of
/// type 0 where FILEPASS was.
Result<std::unique_ptr<Lock>> ReadRecordLock(File stream);

/// How much longer EncryptRecords makes the stream. The offsets of sheets must allow for it.
int64_t AddedBytes(const RecordSeal& seal);

/// A stream that takes whole records in pieces of any size, and adds FILEPASS after the first.
std::unique_ptr<arrow::io::OutputStream> EncryptRecords(arrow::io::OutputStream& out,
                                                        RecordSeal seal);

}  // namespace rowferry::protection
