#pragma once

#include <map>
#include <span>
#include <string>

#include "core/options.h"

namespace rowferry::proof {

/// What makes a copy the same one. It holds no secret.
struct JobIdentity {
  static JobIdentity Of(std::span<const std::string> sources, const std::string& destination,
                        const Options& options);

  /// The first way in which this job departs from `earlier`, as a clause, or "".
  [[nodiscard]] std::string ChangeSince(const JobIdentity& earlier) const;

  std::string program;  ///< Its version, since plans and receipts are only good for one.
  /// Digests of the locations and of each option that shapes the result, by a name for messages.
  std::map<std::string, std::string> arguments;
  std::map<std::string, std::string> files;  ///< Digests of the source's files, by printable path.
};

}  // namespace rowferry::proof
