#pragma once

#include <string>

namespace rowferry {

/// The PEM file of the certificate authorities that this machine trusts, or "" if it has none.
/// OpenSSL's own list lies where it was built, and lacks the authorities that a site has added.
std::string SystemAuthorities();

}  // namespace rowferry
