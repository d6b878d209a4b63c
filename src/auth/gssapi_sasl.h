#pragma once

#include <memory>
#include <string>

#include "auth/sasl.h"

namespace rowferry {

/// The SASL mechanism of RFC 4752. It is done with the credential cache `cache` when this returns.
Result<std::unique_ptr<SaslClient>> MakeGssapiClient(const std::string& cache,
                                                     const std::string& service,
                                                     Protections allowed);

}  // namespace rowferry
