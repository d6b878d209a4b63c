#pragma once

#include "workbook/protection/encryption/package_key.h"

namespace rowferry::protection {

/// Takes the whole EncryptionInfo stream.
Result<std::unique_ptr<Lock>> ReadStandardLock(std::string_view header, File package);

/// The suite is AES in ECB, with SHA-1.
Result<PackageSeal> MakeStandardSeal(const Suite& suite, std::string_view password,
                                     const Context& context);

}  // namespace rowferry::protection
