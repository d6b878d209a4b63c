#include "engine/registry.h"

#include "core/common_options.h"
#include "core/resumable.h"
#include "core/values/notation.h"
#include "proof/options.h"
#include "storage/file_sink.h"

namespace rowferry {

const OptionList& GeneralOptions() {
  static const OptionList options{&kThreads, &kMemory, &kTempDir, &kTimezone};
  return options;
}

const OptionList& AnySourceOptions() {
  static const OptionList options{&kFrom,       &kColumns, &kRename,      &kType,
                                  &kSchema,     &kLocale,  &kDecimalMark, &kDateOrder,
                                  &kDateFormat, &kWhere,   &kLimit,       &kOriginColumns};
  return options;
}

const OptionList& AnyDestinationOptions() {
  static const OptionList options{&kTo,     &kOverwrite, &kRejects,    &kMaxRejects,    &kDryRun,
                                  &kVerify, &kReport,    &kCheckpoint, &kCheckpointRows};
  return options;
}

const std::vector<OptionGroup>& OptionGroups() {
  static const std::vector<OptionGroup> groups = [] {
    using Side = OptionGroup::Side;
    std::vector<OptionGroup> all{
        {"General", Side::kGeneral, GeneralOptions()},
        {"Any source", Side::kSource, AnySourceOptions()},
        {"Any destination", Side::kDestination, AnyDestinationOptions()},
        {"Writing files and folders", Side::kDestination, FileSinkOptions()},
        {"Comparing", Side::kComparison, DiffOptions()}};
    for (const Connector* connector : Connectors()) {
      all.push_back(
          {fmt::format("Reading {}", connector->name), Side::kSource, connector->source_options});
      all.push_back({fmt::format("Writing {}", connector->name), Side::kDestination,
                     connector->sink_options});
    }
    std::erase_if(all, [](const OptionGroup& group) { return group.options.empty(); });
    return all;
  }();
  return groups;
}

Result<Options> ParseSettings(const Settings& settings) {
  OptionList known;
  for (const OptionGroup& group : OptionGroups()) {
    known.insert(known.end(), group.options.begin(), group.options.end());
  }
  return Options::Parse(settings, known);
}

Result<std::unique_ptr<Context>> MakeContext(const Settings& settings, Observer observer) {
  ARROW_ASSIGN_OR_RAISE(Options options, ParseSettings(settings));
  return Context::Make(std::move(options), std::move(observer));
}

}  // namespace rowferry
