#pragma once

#include <functional>
#include <optional>
#include <string>

#include "connectors/elasticsearch/read/field.h"
#include "core/values/time_zone.h"
#include "core/where/condition.h"

namespace rowferry::elasticsearch {

/// The field behind a column's name, and its path; null if the server must not judge that column.
using FieldFinder = std::function<std::pair<const Field*, std::string>(const std::string& column)>;

/// A query, as JSON, that matches at least the documents that meet `condition`. The server indexes
/// rounded and cut values, so it may match more. Nothing if no part can be translated.
std::optional<std::string> TranslateCondition(const Condition& condition, const FieldFinder& find,
                                              const TimeZone& zone);

}  // namespace rowferry::elasticsearch
