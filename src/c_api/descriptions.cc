// The functions that describe the engine's options and stores.

#include <nlohmann/json.hpp>

#include "engine/registry.h"
#include "rowferry/c_api.h"

namespace rowferry::c_api {
namespace {

using Json = nlohmann::ordered_json;

std::string DescribeOptions() {
  static constexpr std::array kTypes{"flag", "text", "choice",  "integer",
                                     "size", "list", "repeated"};
  static constexpr std::array kSides{"general", "source", "destination", "comparison"};
  Json options = Json::object();
  for (const OptionGroup& group : OptionGroups()) {
    for (const Option* option : group.options) {
      Json& entry = options[option->name];
      entry["type"] = kTypes[std::to_underlying(option->type)];
      entry["value_name"] = option->value_name;
      entry["default"] = option->default_value;
      entry["help"] = option->help;
      entry["secret"] = option->secret;
      Json& sides = entry["sides"];
      const Json side = kSides[std::to_underlying(group.side)];
      if (std::find(sides.begin(), sides.end(), side) == sides.end()) sides.push_back(side);
    }
  }
  return options.dump();
}

std::string DescribeStores() {
  const auto names = [](const OptionList& options) {
    Json list = Json::array();
    for (const Option* option : options) list.push_back(option->name);
    return list;
  };
  Json stores = Json::object();
  for (const Connector* connector : Connectors()) {
    for (const std::string_view scheme : connector->schemes) {
      stores[scheme] = {{"name", connector->name},
                        {"source_options", names(connector->source_options)},
                        {"destination_options", names(connector->sink_options)}};
    }
  }
  return stores.dump();
}

template <std::string (*kDescribe)()>
const char* Kept() try {
  static const std::string text = kDescribe();
  return text.c_str();
} catch (const std::bad_alloc&) {
  return nullptr;
}

}  // namespace
}  // namespace rowferry::c_api

namespace api = rowferry::c_api;

const char* rowferry_options(void) { return api::Kept<api::DescribeOptions>(); }

const char* rowferry_stores(void) { return api::Kept<api::DescribeStores>(); }
