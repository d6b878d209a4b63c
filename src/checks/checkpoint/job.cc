#include "checks/checkpoint/checkpoint_file.h"

#include <algorithm>
#include <array>

#include "core/bytes.h"
#include "core/text.h"
#include "options/common_options.h"

#define XXH_INLINE_ALL
#include <xxhash.h>
#include "engine/proof_options.h"
#include "engine/registry.h"
#include "file_tables/options.h"
#include "storage/base/file_url.h"

namespace rowferry::checks {
namespace {

/// Secrets are left out of the checkpoint, because even a digest would let a password be guessed.
bool MayHoldSecret(std::string_view definition) {
  const std::string key = ToLower(definition.substr(0, definition.find('=')));
  return std::ranges::any_of(std::array{"pass", "secret", "token", "auth", "header", "api", ".key",
                                        "crypt.linkedworkbooks"},
                             [&key](const char* word) { return key.contains(word); });
}

std::string DigestOf(const std::vector<std::string>& values) {
  std::string bytes;
  for (const std::string& value : values) AppendSized(value, bytes);
  return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

/// Removes the login from a location, but keeps a URL's query, which selects rows.
std::string WithoutLogin(const std::string& location) {
  // A link may be signed anew for each run, and the file's digest identifies its content anyway.
  if (IsWebUrl(location)) return WithoutSecrets(location);
  const size_t query = location.contains("://") ? location.rfind('?') : std::string::npos;
  const bool is_query =
      query != std::string::npos && location.find('@', query) == std::string::npos;
  return WithoutSecrets(location) + (is_query ? location.substr(query) : "");
}

/// Returns the first name whose digest differs between the two maps, or null.
const std::string* FirstChange(const std::map<std::string, std::string>& now,
                               const std::map<std::string, std::string>& earlier) {
  const auto [own, other] = std::ranges::mismatch(now, earlier);
  if (own == now.end()) return other == earlier.end() ? nullptr : &other->first;
  return other == earlier.end() ? &own->first : &std::min(own->first, other->first);
}

}  // namespace

JobIdentity JobIdentity::Of(std::span<const std::string> sources, const std::string& destination,
                            const Options& options) {
  JobIdentity job{.program = ROWFERRY_VERSION};
  std::vector<std::string> locations;
  for (const std::string& source : sources) locations.push_back(WithoutLogin(source));
  job.arguments["the source"] = DigestOf(locations);
  job.arguments["the destination"] = DigestOf({WithoutLogin(destination)});
  for (const Option* option : DeclaredOptions()) {
    // Under --state each run has a write ID of its own.
    if (option == &kOutWriteId && options.Has(kState)) continue;
    std::vector<std::string> values = options.List(*option);
    if (option == &kDefine) std::erase_if(values, MayHoldSecret);
    if (values.empty() || option->secret || option->tunes_only) continue;
    job.arguments[fmt::format("--{}", option->name)] = DigestOf(values);
  }
  return job;
}

std::string JobIdentity::ChangeSince(const JobIdentity& earlier) const {
  // These are the earlier releases. tests/released has a checkpoint of each.
  constexpr std::array<std::string_view, 1> kContinued{"0.1.0"};
  if (program != earlier.program && !std::ranges::contains(kContinued, earlier.program)) {
    return "it ran on rowferry " + Printable(earlier.program);
  }
  if (const std::string* name = FirstChange(arguments, earlier.arguments)) {
    return Printable(*name) + " is not the same";
  }
  const std::string* path = FirstChange(files, earlier.files);
  if (path == nullptr) return "";
  if (!files.contains(*path)) return fmt::format("the file {} is gone", Quoted(*path));
  return fmt::format("the file {} {}", Quoted(*path),
                     earlier.files.contains(*path) ? "has changed" : "is new");
}

}  // namespace rowferry::checks
