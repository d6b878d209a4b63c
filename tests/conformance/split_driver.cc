// Runs a copy as a cluster would, with files in the current folder for a network.
//
//   split_driver lead SOURCE DESTINATION [OPTION...]
//       Plans, prints the number of splits, reads one attempt for each split, and commits those.
//   split_driver work SPLIT ATTEMPT SOURCE DESTINATION [OPTION...]
//   split_driver connectors

#include <fstream>
#include <iostream>
#include <iterator>

#include "cli/console/console.h"
#include "engine/digest.h"
#include "engine/registry.h"
#include "engine/scan.h"

namespace rowferry {
namespace {

using Words = std::span<const std::string>;

void Save(const std::string& path, const std::string& bytes) { std::ofstream(path) << bytes; }

std::string Load(const std::string& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

std::string ReceiptPath(int64_t split, int64_t attempt) {
  return fmt::format("receipt-{}-{}", split, attempt);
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

// Every process makes both ends from the same arguments.
struct Job {
  static Result<Job> Open(Words words, Console& console) {
    Job job;
    ARROW_ASSIGN_OR_RAISE(job.context,
                          MakeContext(SettingsOf(words.subspan(2)), console.observer()));
    ARROW_ASSIGN_OR_RAISE(job.to, OpenSink(words[1], *job.context));
    if (job.to.sink->traits().one_stream) return UsageError("the sink has no writer per split");
    ARROW_ASSIGN_OR_RAISE(ScanRequest request, ScanRequest::FromOptions(job.context->options()));
    request.allow_codes = job.to.sink->traits().takes_codes;
    request.destination = job.to.connector->name;
    ARROW_ASSIGN_OR_RAISE(job.from, OpenSource(words.first(1), request, *job.context));
    return job;
  }

  std::unique_ptr<Context> context;
  OpenedSink to;
  OpenedSource from;
};

// The leader lives until the commit, because it owns what the plan holds on a server.
Status Lead(Words words, Console& console) {
  ARROW_ASSIGN_OR_RAISE(Job job, Job::Open(words, console));
  ARROW_ASSIGN_OR_RAISE(const auto scan, Scan::Make(std::move(job.from), *job.context));
  const auto digests = [&] { return ContentDigests(scan->opened().arguments.files, *job.context); };
  ARROW_ASSIGN_OR_RAISE(
      const std::string state,
      job.to.sink->Prepare({.schema = scan->schema(), .content_digests = digests}));
  ARROW_ASSIGN_OR_RAISE(const std::string plan, scan->plan().Serialize());
  Save("plan", plan);
  Save("sink-state", state);
  const auto splits = std::ssize(scan->plan().splits);
  ARROW_RETURN_NOT_OK(WriteToStdout(fmt::format("{}\n", splits)));

  std::vector<Receipt> receipts;
  int64_t rows = 0;
  for (int64_t split = 0; split < splits; ++split) {
    int64_t attempt = 0;
    if (!(std::cin >> attempt)) return UsageError("no attempt given; {}", job.to.sink->Abort());
    ARROW_ASSIGN_OR_RAISE(receipts.emplace_back(),
                          Receipt::Deserialize(Load(ReceiptPath(split, attempt))));
    rows += receipts.back().rows;
  }
  ARROW_RETURN_NOT_OK(scan->opened().source->Verify(rows));
  return job.to.sink->Commit(receipts);
}

Status Work(int64_t split, int64_t attempt, Words words, Console& console) {
  ARROW_ASSIGN_OR_RAISE(const Job job, Job::Open(words, console));
  ARROW_ASSIGN_OR_RAISE(const Plan plan, Plan::Deserialize(Load("plan")));
  ARROW_ASSIGN_OR_RAISE(const auto transform,
                        Transform::Make(plan, job.from.arguments.request, *job.context));
  ARROW_ASSIGN_OR_RAISE(const auto reader, job.from.source->Read(plan, split));
  const WriterTask task{.schema = transform->schema(),
                        .state = Load("sink-state"),
                        .split = split,
                        .attempt = attempt,
                        .memory_bytes = job.context->memory().sink_share()};
  ARROW_ASSIGN_OR_RAISE(const auto writer, job.to.sink->OpenWriter(task));
  while (true) {
    ARROW_ASSIGN_OR_RAISE(std::optional<Batch> read, reader->Next());
    if (!read) break;
    ARROW_ASSIGN_OR_RAISE(const Batch batch, transform->Apply(std::move(*read)));
    if (!batch.rejected.empty()) return batch.rejected.front().error;
    ARROW_RETURN_NOT_OK(writer->Write(batch));
  }
  ARROW_ASSIGN_OR_RAISE(const Receipt receipt, writer->Finish());
  Save(ReceiptPath(split, attempt), receipt.Serialize());
  return Status::OK();
}

Status Run(Words words, Console& console) {
  if (words.size() >= 3 && words[0] == "lead") return Lead(words.subspan(1), console);
  if (words.size() >= 5 && words[0] == "work") {
    return Work(std::stoll(words[1]), std::stoll(words[2]), words.subspan(3), console);
  }
  if (words.size() != 1 || words[0] != "connectors") return UsageError("see split_driver.cc");
  for (const Connector* connector : Connectors()) {
    ARROW_RETURN_NOT_OK(WriteToStdout(fmt::format("{}\n", connector->name)));
  }
  return Status::OK();
}

}  // namespace
}  // namespace rowferry

int main(int argc, char** argv) {
  rowferry::Console console;
  return console.Finish(rowferry::Run(std::vector<std::string>(argv + 1, argv + argc), console));
}
