#pragma once

#include <optional>
#include <string>

#include "core/context.h"

namespace rowferry::protection {

/// The password that the options give for reading the file at `path`: that of --workbook-password,
/// or else of --password-store, or else --password.
Result<std::optional<std::string>> PasswordToRead(const std::string& path, Context& context);

/// Why PasswordToRead found nothing, and what to do.
std::string RemedyForNoPassword(const std::string& path, const Options& options);

/// Nothing only if the options ask for no encryption.
Result<std::optional<std::string>> PasswordToWrite(const std::string& location, Context& context);

/// In UTF-16LE.
Result<std::string> EncodePassword(std::string_view password);

}  // namespace rowferry::protection
