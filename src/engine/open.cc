#include "engine/open.h"

#include <algorithm>

#include "core/common_options.h"
#include "core/text.h"
#include "engine/existing_output.h"
#include "engine/formats.h"
#include "engine/registry.h"
#include "storage/file_sink.h"

namespace rowferry {
namespace {

bool Lists(const OptionList& options, std::string_view name) {
  return std::ranges::contains(options, name, &Option::name);
}

Result<const Connector*> FindSourceFiles(std::span<const std::string> locations, InputFiles& files,
                                         const std::string& destination, Context& context) {
  const Connector* format = nullptr;
  if (context.options().Has(kFrom)) {
    ARROW_ASSIGN_OR_RAISE(format, FindFormat(context.options().Text(kFrom), Role::kReading));
  }
  for (const std::string& location : locations) {
    if (FindStore(location, Role::kReading) != nullptr) {
      return UsageError("a store must be the only source")
          .At({.location = WithoutSecrets(location)});
    }
    ARROW_ASSIGN_OR_RAISE(const InputFiles listed, ListInputFiles(location, context));
    files.insert(files.end(), listed.begin(), listed.end());
  }
  if (!destination.empty()) LeaveOutDestination(files, destination, context);
  if (format != nullptr) return format;
  return FormatOfSources(files, context);
}

}  // namespace

Result<OpenedSource> OpenSource(std::span<const std::string> locations, ScanRequest request,
                                Context& context, const std::string& destination) {
  if (locations.empty()) return UsageError("there is no source");
  OpenedSource opened{.arguments = {.request = std::move(request)}};
  if (locations.size() == 1) opened.connector = FindStore(locations.front(), Role::kReading);
  if (opened.connector != nullptr) {
    if (context.options().Has(kFrom)) return UsageError("--from is for files, not for a store");
    opened.arguments.url = locations.front();
  } else {
    ARROW_ASSIGN_OR_RAISE(opened.connector,
                          FindSourceFiles(locations, opened.arguments.files, destination, context));
  }
  ARROW_ASSIGN_OR_RAISE(opened.source, opened.connector->make_source(opened.arguments, context));
  return opened;
}

Result<OpenedSink> OpenSink(const std::string& location, Context& context) {
  OpenedSink opened{.connector = FindStore(location, Role::kWriting)};
  if (opened.connector != nullptr) {
    if (context.options().Has(kTo)) return UsageError("--to is for files, not for a store");
  } else if (context.options().Has(kTo)) {
    ARROW_ASSIGN_OR_RAISE(opened.connector,
                          FindFormat(context.options().Text(kTo), Role::kWriting));
  } else {
    ARROW_ASSIGN_OR_RAISE(opened.connector, FormatOfDestination(WithoutSecrets(location)));
  }
  ARROW_ASSIGN_OR_RAISE(opened.sink, opened.connector->make_sink(location, context));
  return opened;
}

Status CheckOptionsApply(const Options& options, std::span<const Connector* const> sources,
                         const Connector* destination) {
  for (const std::string& name : options.GivenNames()) {
    bool applies = Lists(GeneralOptions(), name) || Lists(AnySourceOptions(), name);
    for (const Connector* source : sources)
      applies = applies || Lists(source->source_options, name);
    if (destination != nullptr) {
      applies = applies || Lists(AnyDestinationOptions(), name) ||
                Lists(destination->sink_options, name) ||
                (destination->schemes.empty() && Lists(FileSinkOptions(), name));
    }
    if (applies) continue;
    std::string job = fmt::format("reading {}", sources.front()->name);
    std::string remedy = "leave it out";
    if (const auto sheets = FindFormat("workbook", Role::kReading);
        sources.front()->name == "csv" && sheets.ok() && Lists((*sheets)->source_options, name)) {
      remedy += ", or pass --from workbook to read each file as a sheet";
    }
    if (destination != nullptr) {
      job += fmt::format(" or writing {}", destination->name);
      if (Lists(destination->sink_options, "out-" + name)) {
        remedy = fmt::format("for the destination, use --out-{}", name);
      }
    }
    return UsageError("--{} has no meaning for {}", name, job).Remedy(remedy);
  }
  return Status::OK();
}

std::string WithoutSecrets(const std::string& location) {
  const size_t scheme_end = location.find("://");
  if (scheme_end == std::string::npos) return location;
  const size_t authority = scheme_end + 3;
  // An unescaped password may hold any character, so all up to the last @ goes.
  const size_t at = location.rfind('@');
  const size_t host = at == std::string::npos || at < authority ? authority : at + 1;
  return location.substr(0, authority) + location.substr(host, location.find('?', host) - host);
}

}  // namespace rowferry
