#include "auth/system_authorities.h"

#include <unistd.h>

#include <cstdlib>

namespace rowferry {

std::string SystemAuthorities() {
  for (const char* path : std::initializer_list<const char*>{
           std::getenv("SSL_CERT_FILE"), "/etc/ssl/certs/ca-certificates.crt",
           "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (path != nullptr && access(path, R_OK) == 0) return path;
  }
  return "";
}

}  // namespace rowferry
