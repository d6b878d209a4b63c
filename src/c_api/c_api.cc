#include "rowferry/c_api.h"

#include <arrow/c/abi.h>

#include <algorithm>

#include "c_api/stream.h"
#include "engine/registry.h"

struct RowferryRun {
  std::shared_ptr<rowferry::c_api::RunState> state = std::make_shared<rowferry::c_api::RunState>();
  rowferry::Settings settings;
  RowferryMessageHandler handler = nullptr;
  void* user_data = nullptr;
  bool started = false;
};

namespace rowferry::c_api {
namespace {

const Option* FindOption(std::string_view name) {
  for (const OptionGroup& group : OptionGroups()) {
    const auto found = std::ranges::find(group.options, name, &Option::name);
    if (found != group.options.end()) return *found;
  }
  return nullptr;
}

Status Set(RowferryRun& run, const char* name, std::string value) {
  if (run.started) return UsageError("options must be set before the job starts");
  run.settings.emplace_back(name, std::move(value));
  return Status::OK();
}

Status AddItem(RowferryRun& run, const char* name, std::string_view item) {
  const Option* option = FindOption(name);
  // An unknown name is reported, with a suggestion, when the job starts.
  if (!option || option->type == OptionType::kRepeated) return Set(run, name, std::string(item));
  if (option->type != OptionType::kList) {
    return UsageError("the option {} takes one value, not several", option->name);
  }
  std::string quoted = "\"";
  for (const char letter : item) quoted.append(letter == '"' ? 2 : 1, letter);
  return Set(run, name, quoted + '"');
}

Observer ObserverOf(const RowferryRun& run) {
  return {.on_message =
              [handler = run.handler, data = run.user_data](Severity severity, const auto& text) {
                const char* word = severity == Severity::kNote ? "note" : "warning";
                if (handler) handler(data, word, text.c_str());
              },
          .cancelled = &run.state->cancelled()};
}

Status Read(RowferryRun& run, std::span<const char* const> sources, ArrowArrayStream* out) {
  if (std::exchange(run.started, true)) return UsageError("a run does only one job");
  if (sources.empty()) return UsageError("no source was given");
  const std::vector<std::string> locations(sources.begin(), sources.end());
  ARROW_ASSIGN_OR_RAISE(auto context, MakeContext(run.settings, ObserverOf(run)));
  ARROW_RETURN_NOT_OK(context->CheckCancelled());
  ARROW_ASSIGN_OR_RAISE(auto table, TableStream::Open(locations, *context));
  ExportStream(run.state, std::move(context), std::move(table), out);
  return Status::OK();
}

}  // namespace
}  // namespace rowferry::c_api

int rowferry_abi_version(void) { return ROWFERRY_ABI_VERSION; }

const char* rowferry_version(void) { return ROWFERRY_VERSION; }

RowferryRun* rowferry_run_new(void) {
  try {
    return new RowferryRun;
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void rowferry_run_free(RowferryRun* run) { delete run; }

int rowferry_run_set_option(RowferryRun* run, const char* name, const char* value) {
  return run->state->Attempt([&] { return rowferry::c_api::Set(*run, name, value); });
}

int rowferry_run_add_item(RowferryRun* run, const char* name, const char* item) {
  return run->state->Attempt([&] { return rowferry::c_api::AddItem(*run, name, item); });
}

void rowferry_run_on_message(RowferryRun* run, RowferryMessageHandler handler, void* user_data) {
  run->handler = handler;
  run->user_data = user_data;
}

int rowferry_run_read(RowferryRun* run, const char* const* sources, size_t count,
                      ArrowArrayStream* out) {
  out->release = nullptr;
  return run->state->Attempt([&] { return rowferry::c_api::Read(*run, {sources, count}, out); });
}

void rowferry_run_cancel(RowferryRun* run) { run->state->cancelled() = true; }

const char* rowferry_run_error(const RowferryRun* run, const char* part) {
  return run->state->ErrorPart(part);
}
