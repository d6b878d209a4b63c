#include "engine/reject_log.h"

#include <arrow/io/interfaces.h>
#include <arrow/type.h>

#include "core/error_fields.h"
#include "core/text.h"
#include "engine/formats.h"
#include "engine/settings.h"
#include "options/options.h"
#include "storage/registry.h"
#include "types/format.h"
#include "types/types.h"

namespace rowferry {
namespace {

void AppendMember(std::string_view name, std::string_view text, std::string& out) {
  if (text.empty()) return;
  out += fmt::format(",\"{}\":", name);
  AppendJsonString(text, out);
}

void AppendPlace(const Place& place, std::string& out) {
  for (const auto& [name, value] : FieldsOf(place)) {
    if (const auto* number = std::get_if<int64_t>(&value)) {
      out += fmt::format(",\"{}\":{}", name, *number);
    } else {
      AppendMember(name, std::get<std::string>(value), out);
    }
  }
}

}  // namespace

Result<std::unique_ptr<RejectLog>> RejectLog::Open(const std::string& destination, bool may_replace,
                                                   Context& context) {
  ARROW_ASSIGN_OR_RAISE(const RejectSettings settings, RejectSettings::From(context.options()));
  if (!settings.path) return nullptr;
  const std::string& path = *settings.path;
  if (IsSameFile(path, destination, context.options())) {
    return UsageError("--rejects names the destination itself");
  }
  if (const Result<const Connector*> named = FormatOfDestination(path);
      named.ok() && !path.contains(".json")) {
    context.Say(Severity::kWarning,
                fmt::format("--rejects writes JSON Lines, although the name {} suggests {}",
                            Quoted(NameOf(path)), (*named)->name));
  }
  // The empty file of a clean run must not make the next run need --overwrite, which would also
  // empty a store.
  ARROW_ASSIGN_OR_RAISE(const FileFacts facts, FileSystemOf(path, context)->Examine(path));
  if (facts.size > 0 && !may_replace && !settings.overwrites) {
    return DataError("the file for rejected rows exists and is not empty")
        .At({.location = path})
        .Remedy("move it away, or give --rejects another name");
  }
  const WriteOptions how{.overwrite = true, .is_private = settings.is_private};
  ARROW_ASSIGN_OR_RAISE(auto file, OutputFile::Create(path, how, context));
  return std::unique_ptr<RejectLog>(
      new RejectLog(std::move(file), path, settings.max_rows, context));
}

RejectLog::RejectLog(std::unique_ptr<OutputFile> file, std::string path, int64_t max_rows,
                     Context& context)
    : context_(context), file_(std::move(file)), path_(std::move(path)), max_rows_(max_rows) {
  context_.set_on_reject([this](const RejectedRow& row) { return Record(row); });
}

RejectLog::~RejectLog() { context_.set_on_reject(nullptr); }

void RejectLog::StartTable(const arrow::Schema& schema) {
  json_names_.clear();
  json_types_.clear();
  for (const auto& field : schema.fields()) {
    AppendJsonString(field->name(), json_names_.emplace_back());
    json_types_ += (json_types_.empty() ? "" : ",") + json_names_.back() + ':';
    AppendJsonString(TypeName(*field->type()), json_types_);
  }
}

Status RejectLog::Record(const RejectedRow& row) {
  // Each line stands alone, so that any of them may be deleted or moved to another file.
  std::string line = R"({"_rowferry":{"version":1)";
  AppendMember("reason", row.error.cause, line);
  AppendPlace(row.error.place, line);
  line += ",\"types\":{" + json_types_ + "}}";
  for (size_t i = 0; i < std::min(row.values.size(), json_names_.size()); ++i) {
    line += ',' + json_names_[i] + ':' + row.values[i];
  }
  line += "}\n";

  const std::scoped_lock lock(mutex_);
  if (count_ >= max_rows_) {
    Error error = row.error;
    error.cause +=
        fmt::format(", and --max-rejects allows only {}", Counted(max_rows_, "rejected row"));
    return std::move(error).Remedy("correct the source, or raise --max-rejects");
  }
  return Add(row.error.place, line);
}

Status RejectLog::Add(const Place& place, const std::string& line) {
  for (const Listener& listener : listeners_) listener(place, line);
  ++count_;
  return file_->stream()->Write(std::string_view(line));
}

}  // namespace rowferry
