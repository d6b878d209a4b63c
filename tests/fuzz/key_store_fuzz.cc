#include <cstddef>
#include <cstdint>
#include <tuple>

#include "key_stores/key_store.h"

// The seeds' password is "changeit". Without one, a Java store is read whatever its checksum is.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using rowferry::KeyStore;
  for (const char* password : {"changeit", ""}) {
    const auto store = KeyStore::Parse({reinterpret_cast<const char*>(data), size}, password);
    if (!store.ok()) continue;
    for (const auto& entry : store->certificates) rowferry::SubjectOf(*entry.value);
    // One entry of each kind, since each may take its own millions of iterations.
    if (!store->keys.empty()) std::ignore = store->IdentityOf(store->keys.front());
    if (!store->passwords.empty())
      std::ignore = store->FindPassword(store->passwords.front().alias);
  }
  return 0;
}
