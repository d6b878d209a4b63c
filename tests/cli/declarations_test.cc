#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <string>

#include "cli/command.h"
#include "engine/registry.h"

namespace rowferry {
namespace {

OptionList AllOptions() {
  OptionList options{&cli::kQuiet, &cli::kJson};
  for (const OptionGroup& group : OptionGroups()) {
    options.insert(options.end(), group.options.begin(), group.options.end());
  }
  return options;
}

TEST(Declarations, NoTwoOptionsShareAFlag) {
  std::map<std::string, const Option*> owners{{"help", nullptr}, {"version", nullptr}};
  for (const Option* option : AllOptions()) {
    const std::string name(option->name);
    std::vector<std::string> flags{name};
    if (option->type == OptionType::kFlag) flags.push_back("no-" + name);
    if (option->secret)
      flags.insert(flags.end(), {name + "-file", name + "-env", name + "-prompt"});
    for (const std::string& flag : flags) {
      EXPECT_EQ(owners.emplace(flag, option).first->second, option) << flag << " is declared twice";
    }
  }
}

TEST(Declarations, EveryOptionIsDescribed) {
  for (const Option* option : AllOptions()) {
    SCOPED_TRACE(option->name);
    EXPECT_EQ(option->name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-"),
              std::string::npos);
    EXPECT_TRUE(option->help.ends_with('.')) << "its help must be a sentence";
    EXPECT_EQ(option->value_name.empty(), option->type == OptionType::kFlag);
  }
}

TEST(Declarations, EveryDefaultIsValid) {
  for (const Option* option : AllOptions()) {
    if (option->default_value.empty()) continue;
    const Status status = Options().Set(*option, option->default_value);
    EXPECT_TRUE(status.ok()) << status.message();
  }
}

}  // namespace
}  // namespace rowferry
