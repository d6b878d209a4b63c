#pragma once

#include <string>

#include "core/error.h"

// What HadoopOffice gets from Java's locales. An empty tag stands for the system's.

namespace rowferry::hadoop_office {

/// The tag as --locale takes it. HadoopOffice's "US" is the name of no language.
std::string LocaleTag(const std::string& tag);

/// Java's SHORT pattern of a date, or of a date and time.
std::string ShortPattern(const std::string& tag, bool with_time);

bool UsesDecimalComma(const std::string& tag);

/// The number format that shows a cell as a Java pattern would spell it.
Result<std::string> NumberFormatOf(const std::string& pattern);

}  // namespace rowferry::hadoop_office
