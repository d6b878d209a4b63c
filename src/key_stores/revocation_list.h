#pragma once

#include <openssl/types.h>

#include <memory>
#include <string>

#include "core/context.h"

namespace rowferry {

/// Downloads a list over HTTP or HTTPS, through the proxy that the environment names. It does not
/// check the list. A download serves for a minute, since a folder's files share their signers.
Result<std::shared_ptr<X509_CRL>> FetchRevocationList(const std::string& url,
                                                      const Context& context);

}  // namespace rowferry
