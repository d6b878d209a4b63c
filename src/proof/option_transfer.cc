#include "proof/option_transfer.h"

#include <algorithm>

#include "core/quoting.h"
#include "engine/registry.h"

namespace rowferry {

Status TransferOption(const Options& from, const Option& option, Options& to, const Option& as) {
  for (const std::string& value : from.List(option)) {
    ARROW_RETURN_NOT_OK(to.Set(as, as.type == OptionType::kList ? InQuotes(value, '"') : value));
  }
  return Status::OK();
}

const Option* OptionNamed(const OptionList& options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found == options.end() ? nullptr : *found;
}

OptionList DeclaredOptions() {
  OptionList options;
  for (const OptionGroup& group : OptionGroups()) {
    for (const Option* option : group.options) {
      if (OptionNamed(options, option->name) == nullptr) options.push_back(option);
    }
  }
  return options;
}

}  // namespace rowferry
