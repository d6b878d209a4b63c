#pragma once

#include <map>
#include <string_view>

#include "core/bytes.h"

namespace rowferry::key_stores {

/// The strings and byte arrays of an object, by the names of their fields.
using JavaFields = std::map<std::string_view, std::string_view>;

/// Takes one stream of Java's object serialisation, with one plain object in it, off `in`. On
/// anything else `in` is no longer ok.
JavaFields ReadJavaObject(ByteReader& in);

}  // namespace rowferry::key_stores
