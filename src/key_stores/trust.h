#pragma once

#include <span>

#include "key_stores/key_store.h"

namespace rowferry {

/// Succeeds if the first of `presented` may sign documents today and leads, through the others, to
/// a certificate of `store`, and no certificate on the way is revoked. Revocation lists are fetched
/// only once all the rest holds, so only a trusted authority decides where a request goes.
Status CheckTrust(std::span<const Certificate> presented, const KeyStore& store, Context& context);

}  // namespace rowferry
