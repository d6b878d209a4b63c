#include "workbook/protection/passwords.h"

#include "core/common_options.h"
#include "core/text.h"
#include "key_stores/key_store.h"
#include "storage/local_disk.h"
#include "storage/same_file.h"
#include "workbook/protection/options.h"
#include "workbook/writing/unicode.h"

namespace rowferry::protection {
namespace {

using Password = std::optional<std::string>;

struct StoreOptions {
  const Option& file;
  const Option& password;
  const Option& alias;

  [[nodiscard]] std::string AliasFor(std::string_view path, const Options& options) const {
    while (path.ends_with('/')) path.remove_suffix(1);
    return options.Has(alias) ? options.Text(alias) : std::string(NameOf(path));
  }

  [[nodiscard]] Result<Password> Find(const std::string& path, Context& context) const {
    const Options& options = context.options();
    const std::string location = options.Text(file);
    ARROW_ASSIGN_OR_RAISE(const KeyStore store,
                          KeyStore::Read(location, options.Text(password), context));
    return At({.location = location}, store.FindPassword(AliasFor(path, options)));
  }
};

constexpr StoreOptions kSourceStore{kPasswordStore, kPasswordStorePassword, kPasswordAlias};
constexpr StoreOptions kDestinationStore{kOutPasswordStore, kOutPasswordStorePassword,
                                         kOutPasswordAlias};

/// Names and passwords may both hold an equals sign, so an entry is matched and never split.
Password Listed(const std::vector<std::string>& entries, std::string_view name) {
  const std::string start = fmt::format("{}=", name);
  Password password;
  for (const std::string& entry : entries) {
    if (entry.starts_with(start)) password = entry.substr(start.size());
  }
  return password;
}

}  // namespace

Result<Password> PasswordToRead(const std::string& path, Context& context) {
  const Options& options = context.options();
  const std::vector<std::string> entries = options.List(kWorkbookPassword);
  for (const std::string_view name : {std::string_view(path), NameOf(path)}) {
    if (Password listed = Listed(entries, name)) return listed;
  }
  const std::string ending = fmt::format("{}=", NameOf(path));
  for (const std::string& entry : entries) {
    const size_t at = entry.find(ending);
    if (at != std::string::npos && IsSameFile(entry.substr(0, at + ending.size() - 1), path)) {
      return entry.substr(at + ending.size());
    }
  }
  if (options.Has(kPasswordStore)) {
    ARROW_ASSIGN_OR_RAISE(Password stored, kSourceStore.Find(path, context));
    if (stored) return stored;
  }
  return options.Has(kPassword) ? Password(options.Text(kPassword)) : Password();
}

std::string RemedyForNoPassword(const std::string& path, const Options& options) {
  if (options.Has(kPasswordStore)) {
    return fmt::format("add the alias {} to {}, or name another with --password-alias",
                       Quoted(kSourceStore.AliasFor(path, options)),
                       Printable(options.Text(kPasswordStore)));
  }
  if (options.Has(kWorkbookPassword)) {
    return fmt::format("no --workbook-password names {}; add one", Quoted(NameOf(path)));
  }
  return "pass --password-prompt, --password-file, --password-env or --password";
}

Result<Password> PasswordToWrite(const std::string& location, Context& context) {
  const Options& options = context.options();
  ARROW_RETURN_NOT_OK(
      CheckNeeds(options, {&kOutPasswordStorePassword, &kOutPasswordAlias}, kOutPasswordStore));
  if (!options.Has(kOutPasswordStore)) {
    return options.Has(kOutPassword) ? Password(options.Text(kOutPassword)) : Password();
  }
  if (options.Has(kOutPassword)) {
    return UsageError("--out-password and --out-password-store exclude each other");
  }
  ARROW_ASSIGN_OR_RAISE(Password stored, kDestinationStore.Find(location, context));
  if (stored) return stored;
  return UsageError("the key store has no password with the alias {}",
                    Quoted(kDestinationStore.AliasFor(location, options)))
      .At({.location = options.Text(kOutPasswordStore)})
      .Remedy("add it with keytool -importpassword, or name another with --out-password-alias");
}

Result<std::string> EncodePassword(std::string_view password) {
  if (!writing::IsUtf8(password)) return UsageError("the password is not valid UTF-8");
  const std::u16string units = writing::ToUtf16(password);
  return std::string(reinterpret_cast<const char*>(units.data()), units.size() * 2);
}

}  // namespace rowferry::protection
