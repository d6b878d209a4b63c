#pragma once

#include <initializer_list>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace rowferry::elasticsearch {

/// For mappings, queries and other small messages. Documents never pass through it.
using Json = nlohmann::json;

/// Nothing if `text` is not JSON, or is nested more deeply than any server allows.
std::optional<Json> ParseJson(std::string_view text);
std::string Dump(const Json& value);

/// The value under a chain of keys, or null if a key is missing.
const Json& Member(const Json& object, std::initializer_list<std::string_view> keys);
/// A string as it is, "" for null, and anything else as JSON. Servers spell a setting either way.
std::string TextOf(const Json& object, std::initializer_list<std::string_view> keys);
/// Also reads a number in a string.
std::optional<int64_t> IntegerOf(const Json& object, std::initializer_list<std::string_view> keys);

}  // namespace rowferry::elasticsearch
