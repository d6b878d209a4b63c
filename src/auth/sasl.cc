#include "auth/sasl.h"

#include <array>

namespace rowferry {
namespace {

constexpr std::array kStrongestFirst{Protection::kPrivacy, Protection::kIntegrity,
                                     Protection::kAuthentication};

bool Has(Protections protections, Protection one) {
  return (protections & static_cast<Protections>(one)) != 0;
}

std::string Names(Protections protections) {
  std::string names;
  for (const Protection one : kStrongestFirst) {
    if (Has(protections, one)) names.append(names.empty() ? "" : ",").append(ProtectionName(one));
  }
  return names;
}

}  // namespace

std::string_view ProtectionName(Protection protection) {
  if (protection == Protection::kPrivacy) return "privacy";
  return protection == Protection::kIntegrity ? "integrity" : "authentication";
}

Result<Protection> AgreeOnProtection(Protections allowed, Protections offered) {
  for (const Protection one : kStrongestFirst) {
    if (Has(allowed & offered, one)) return one;
  }
  return IoError("the server offers the protection {}, but {} is configured", Names(offered),
                 Names(allowed));
}

}  // namespace rowferry
