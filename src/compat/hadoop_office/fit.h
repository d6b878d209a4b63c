#pragma once

#include <string>

#include "connectors/connector.h"

// One configuration serves many jobs, so a key that means nothing to a job is passed over. These
// are the keys for which that would do harm.

namespace rowferry::hadoop_office {

/// Fails if a key asks to encrypt or sign what the format would leave open.
Status CheckImpliedProtection(const Options& options, const Connector& destination);

/// Fails if a key that was meant for a workbook would give a store one of `taken`.
Status CheckNoImpliedSecret(const Options& options, const Connector& connector,
                            const OptionList& taken);

/// Fails if a key asks for a signature that the format cannot have.
Status CheckImpliedVerification(const Options& options, const Connector& source);

/// The format that the keys give a destination, or "". That of its name, if any, outranks them.
Result<std::string> ImpliedFormat(const std::string& location, const Connector* named,
                                  Context& context);

}  // namespace rowferry::hadoop_office
