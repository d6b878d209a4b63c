#pragma once

#include <string>

#include "core/options.h"

namespace rowferry::hadoop_office {

inline constexpr Option kCompat{
    .name = "compat",
    .type = OptionType::kChoice,
    .value_name = "hadoopoffice",
    .help = "Use the defaults of this replaced tool, for whatever no option or key sets."};

/// The options that HadoopOffice's keys in -D and --conf stand for, with its defaults under
/// --compat. It leaves out what `given` already settles, and fails on a misspelt key.
Result<Settings> Translate(const Options& given);

/// The format that the key write.mimetype asks for, or "".
Result<std::string> WantedFormat(const Options& options);

}  // namespace rowferry::hadoop_office
