#include "cli/arguments.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "core/common_options.h"
#include "core/option_hints.h"
#include "core/text.h"

namespace rowferry::cli {
namespace {

// One spelling of an option: a secret has four.
struct Flag {
  const Option* option;
  std::string name;
  bool takes_value;
};

std::vector<Flag> FlagsOf(const OptionList& options) {
  std::vector<Flag> flags;
  for (const Option* option : options) {
    const std::string name(option->name);
    flags.push_back({option, name, option->type != OptionType::kFlag});
    if (!option->secret) continue;
    flags.push_back({option, name + "-file", true});
    flags.push_back({option, name + "-env", true});
    flags.push_back({option, name + "-prompt", false});
  }
  return flags;
}

const CLI::Option* Declare(const Flag& flag, CLI::App& parser) {
  std::string names = "--" + flag.name;
  if (const auto letter = ShortFlag(*flag.option); !letter.empty()) {
    names += fmt::format(",{}", letter);
  }
  if (flag.option->type == OptionType::kFlag) names += ",!--no-" + flag.name;
  return (flag.takes_value ? parser.add_option(names) : parser.add_flag(names))->take_all();
}

// Declaring takes time quadratic in the number of flags, and every start would pay it.
bool MayBeGiven(const Flag& flag, std::span<const std::string> arguments) {
  return !ShortFlag(*flag.option).empty() ||
         std::ranges::any_of(arguments, [&](const auto& word) { return word.contains(flag.name); });
}

// CLI11 takes its words last first, and would give `--null-value=` the next word as its value.
std::vector<std::string> WordsForParser(std::span<const std::string> arguments,
                                        std::span<const Flag> flags) {
  std::vector<std::string> words;
  for (const std::string& word : arguments) {
    const auto is_this_flag = [&](const Flag& flag) { return word == "--" + flag.name + "="; };
    if (word.ends_with('=') && std::ranges::any_of(flags, is_this_flag)) {
      words.insert(words.end(), {word.substr(0, word.size() - 1), ""});
    } else {
      words.push_back(word);
    }
  }
  std::ranges::reverse(words);
  return words;
}

Error UnknownOption(const Command& command, std::string_view word, std::span<const Flag> flags) {
  // What follows the name may be a secret.
  std::string_view typed = word.substr(0, word.find('='));
  std::vector<std::string> names{"help"};
  for (const Flag& flag : flags) {
    if (!std::ranges::contains(EngineOptions(), flag.option) || command.takes(*flag.option)) {
      names.push_back(flag.name);
      if (flag.option->type == OptionType::kFlag) names.push_back("no-" + flag.name);
    }
  }
  const std::string name(typed.substr(std::min(typed.find_first_not_of('-'), typed.size())));
  // An option of the other side would do something else.
  if (name.starts_with("out-")) std::erase(names, name.substr(4));
  const bool lacks_side =
      !std::ranges::contains(names, name) && std::ranges::contains(names, "out-" + name);
  const std::string near = lacks_side ? "out-" + name : MeantOption(name, names);
  if (near.empty() && !typed.starts_with("--")) typed = typed.substr(0, 2);
  return UsageError("{} has no option {}", command.name, typed)
      .Remedy(near.empty() ? fmt::format("see rowferry {} --help", command.name)
                           : fmt::format("did you mean --{}?", near));
}

Result<std::vector<std::string>> LocationsAmong(const std::vector<std::string>& words,
                                                const Command& command,
                                                std::span<const Flag> flags) {
  std::vector<std::string> locations;
  bool options_ended = false;
  for (const std::string& word : words) {
    if (options_ended || word == "-" || !word.starts_with('-')) {
      locations.push_back(word);
    } else if (word == "--") {
      options_ended = true;
    } else if (word.starts_with("--") || word.size() > 2) {
      return UnknownOption(command, word, flags);
    } else {
      return UnknownOption(command, word, {});
    }
  }
  return locations;
}

Status Parse(CLI::App& parser, std::vector<std::string> words, const Command& command) {
  const std::string last = words.empty() ? "" : words.front();
  try {
    parser.parse(words);
    return Status::OK();
  } catch (const CLI::ArgumentMismatch&) {
    // An option takes any word as its value, so only the last can lack one.
    return UsageError("{} needs a value", last)
        .Remedy(fmt::format("see rowferry {} --help", command.name));
  } catch (const CLI::Error& error) {
    return UsageError("{}", error.what());
  }
}

}  // namespace

std::string_view ShortFlag(const Option& option) {
  if (&option == &kDefine) return "-D";
  if (&option == &kLimit) return "-n";
  if (&option == &kQuiet) return "-q";
  return "";
}

Result<Call> ParseArguments(const Command& command, std::span<const std::string> arguments) {
  OptionList own = command.own_options;
  own.push_back(&kQuiet);
  OptionList options = EngineOptions();
  options.insert(options.end(), own.begin(), own.end());
  const std::vector<Flag> flags = FlagsOf(options);

  CLI::App parser;
  parser.allow_extras();
  parser.set_help_flag();
  const CLI::Option* help = parser.add_flag("-h,--help");
  std::vector<std::pair<const Flag*, const CLI::Option*>> declared;
  for (const Flag& flag : flags) {
    if (MayBeGiven(flag, arguments)) declared.emplace_back(&flag, Declare(flag, parser));
  }
  ARROW_RETURN_NOT_OK(Parse(parser, WordsForParser(arguments, flags), command));
  if (help->count() > 0) return Call{.wants_help = true};

  Call call;
  ARROW_ASSIGN_OR_RAISE(call.locations, LocationsAmong(parser.remaining(), command, flags));
  for (const auto& [flag, parsed] : declared) {
    if (flag->option->type == OptionType::kText && parsed->results().size() > 1) {
      return UsageError("--{} is given twice, but takes one value", flag->name)
          .Remedy(flag->option == &kWhere ? "join the conditions with and" : "");
    }
    for (const std::string& value : parsed->results()) {
      if (std::ranges::contains(own, flag->option)) {
        ARROW_RETURN_NOT_OK(call.own.Set(*flag->option, value));
      } else if (command.takes(*flag->option)) {
        call.settings.emplace_back(flag->name, value);
      } else {
        return UsageError("--{} does not apply to {}", flag->name, command.name)
            .Remedy(fmt::format("see rowferry {} --help", command.name));
      }
    }
  }
  return call;
}

}  // namespace rowferry::cli
