// Runs a copy through the C ABI as a cluster would, with files in the current folder for a network.
//
//   split_driver lead SOURCE DESTINATION [OPTION...]
//       Plans, prints the number of splits, reads one attempt for each split, and commits those.
//   split_driver work SPLIT ATTEMPT SOURCE DESTINATION [OPTION...]
//   split_driver connectors

#include <algorithm>
#include <fstream>
#include <iostream>
#include <iterator>

#include "engine/registry.h"
#include "rowferry/c_api.h"

namespace rowferry {
namespace {

using Words = std::span<const std::string>;
using Side = OptionGroup::Side;

void Save(const std::string& path, const char* text) { std::ofstream(path) << text; }

std::string Load(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string ReceiptPath(Side side, int64_t split, int64_t attempt) {
  return fmt::format("{}-{}-{}", side == Side::kSource ? "read" : "written", split, attempt);
}

// Takes `--name value`, and `--name` or `--no-name` for a flag.
Settings SettingsOf(Words words) {
  Settings settings;
  for (const std::string& word : words) {
    if (word == "-D") {
      settings.emplace_back("define", "");
    } else if (word.starts_with("--no-")) {
      settings.emplace_back(word.substr(5), "false");
    } else if (word.starts_with("--")) {
      settings.emplace_back(word.substr(2), "true");
    } else {
      settings.back().second = word;
    }
  }
  return settings;
}

/// One end of the copy. Of `words`, the first two are the source and the destination.
class End {
 public:
  End(Side side, Words words) : side_(side) {
    // An option that both ends know, such as --define, goes to the one that is a store.
    const bool is_mine = words[0].contains("://") == (side == Side::kSource);
    for (const auto& [name, value] : SettingsOf(words.subspan(2))) {
      const Side other = side == Side::kSource ? Side::kDestination : Side::kSource;
      if (!Has(other, name) || (Has(side, name) && is_mine)) {
        Check(rowferry_run_set_option(run(), name.c_str(), value.c_str()));
      }
    }
  }

  [[nodiscard]] RowferryRun* run() const { return run_.get(); }
  [[nodiscard]] const char* Part(const std::string& path) const {
    return rowferry_run_result(run(), path.c_str());
  }

  void Check(int code) const {
    if (code != 0) throw std::runtime_error(rowferry_run_error(run(), "message"));
  }

  void Commit(std::span<const int64_t> attempts) const {
    std::vector<std::string> receipts(attempts.size());
    std::vector<const char*> texts;
    for (size_t split = 0; split < attempts.size(); ++split) {
      receipts[split] = Load(ReceiptPath(side_, split, attempts[split]));
      texts.push_back(receipts[split].c_str());
    }
    Check(rowferry_run_commit(run(), texts.data(), texts.size()));
  }

 private:
  static bool Has(Side side, std::string_view name) {
    return std::ranges::any_of(OptionGroups(), [&](const OptionGroup& group) {
      return group.side == side && std::ranges::contains(group.options, name, &Option::name);
    });
  }

  Side side_;
  std::unique_ptr<RowferryRun, void (*)(RowferryRun*)> run_{rowferry_run_new(), rowferry_run_free};
};

// The leader lives until the commit, because it owns what the plan holds on a server.
void Lead(Words words) {
  const End from(Side::kSource, words);
  const End to(Side::kDestination, words);
  const char* source = words[0].c_str();
  ArrowSchema schema{};
  from.Check(rowferry_run_plan(from.run(), &source, 1, &schema));
  std::vector<int64_t> attempts;
  while (const char* split = from.Part(fmt::format("splits/{}/split", attempts.size()))) {
    Save(fmt::format("split-{}", attempts.size()), split);
    attempts.push_back(0);
  }
  to.Check(rowferry_run_prepare(to.run(), words[1].c_str(), &schema, std::ssize(attempts)));
  Save("read-plan", from.Part("plan"));
  Save("write-plan", to.Part("plan"));
  std::cout << attempts.size() << '\n' << std::flush;

  for (int64_t& attempt : attempts) {
    if (!(std::cin >> attempt)) throw std::runtime_error("no attempt was given");
  }
  from.Commit(attempts);
  to.Commit(attempts);
}

void Work(int64_t split, int64_t attempt, Words words) {
  const End from(Side::kSource, words);
  const End to(Side::kDestination, words);
  to.Check(rowferry_run_start_split(to.run(), words[1].c_str(), Load("write-plan").c_str(), split,
                                    attempt));
  ArrowArrayStream stream{};
  from.Check(rowferry_run_read_split(from.run(), words[0].c_str(), Load("read-plan").c_str(),
                                     Load(fmt::format("split-{}", split)).c_str(), &stream));
  const std::unique_ptr<ArrowArrayStream, void (*)(ArrowArrayStream*)> owner(&stream,
                                                                             stream.release);
  while (true) {
    ArrowArray batch{};
    from.Check(stream.get_next(&stream, &batch));
    if (batch.release == nullptr) break;
    to.Check(rowferry_run_write(to.run(), &batch));
  }
  to.Check(rowferry_run_finish(to.run()));
  Save(ReceiptPath(Side::kSource, split, attempt), from.Part("receipt"));
  Save(ReceiptPath(Side::kDestination, split, attempt), to.Part("receipt"));
}

void Run(Words words) {
  if (words.size() >= 3 && words[0] == "lead") return Lead(words.subspan(1));
  if (words.size() >= 5 && words[0] == "work") {
    return Work(std::stoll(words[1]), std::stoll(words[2]), words.subspan(3));
  }
  if (words.size() != 1 || words[0] != "connectors")
    throw std::runtime_error("see split_driver.cc");
  for (const Connector* connector : Connectors()) std::cout << connector->name << '\n';
}

}  // namespace
}  // namespace rowferry

int main(int argc, char** argv) try {
  rowferry::Run(std::vector<std::string>(argv + 1, argv + argc));
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
