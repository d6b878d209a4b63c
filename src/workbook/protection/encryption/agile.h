#pragma once

#include "workbook/protection/encryption/package_key.h"

namespace rowferry::protection {

/// Takes the XML of the EncryptionInfo stream. Opening the lock checks the whole package against
/// its integrity code.
Result<std::unique_ptr<Lock>> ReadAgileLock(std::string_view xml, File package);

Result<PackageSeal> MakeAgileSeal(const Suite& suite, std::string_view password,
                                  const Context& context);

}  // namespace rowferry::protection
