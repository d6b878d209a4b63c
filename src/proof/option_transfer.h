#pragma once

#include "core/options.h"

namespace rowferry {

/// Adds the values that `from` has for `option`, if any, to those of `as` in `to`.
Status TransferOption(const Options& from, const Option& option, Options& to, const Option& as);

/// The option of that name, or null.
const Option* OptionNamed(const OptionList& options, std::string_view name);

/// Every option of the engine, once.
OptionList DeclaredOptions();

}  // namespace rowferry
