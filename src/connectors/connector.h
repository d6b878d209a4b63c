#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "connectors/read_back.h"
#include "connectors/surveys.h"
#include "core/context.h"
#include "core/sink.h"
#include "core/source.h"
#include "storage/input_file.h"

namespace rowferry {

struct SourceArguments {
  InputFiles files;  ///< For a file format: at least one.
  std::string url;   ///< For a store.
  ScanRequest request;
  bool has_workers = false;  ///< Other processes will read the splits.
  Surveyor surveyor;         ///< May be empty. A source need not use it.
};

/// How sure a format is, from the first bytes of a file, that the file is its own.
enum class Recognition : uint8_t {
  kNo,
  kPossible,  ///< Nothing speaks against it, as for delimited text. The extension breaks a tie.
  kLikely,    ///< It starts as this format does, but so may another. The extension overrules it.
  kCertain,   ///< It has this format's signature.
};

/// A file format or a store. The engine finds it through `rowferry_module(CONNECTORS ...)` in the
/// CMakeLists.txt of its folder. Any of the functions may be null.
struct Connector {
  std::string_view name;  ///< For --from and --to. A reader and a writer may share one.
  std::vector<std::string_view> schemes;  ///< Of a store, such as "es+https".
  /// Of a file format, without the dot. --from and --to take these as well.
  std::vector<std::string_view> extensions;
  Recognition (*recognise)(std::string_view head) = nullptr;

  OptionList source_options;
  Result<std::unique_ptr<Source>> (*make_source)(SourceArguments, Context&) = nullptr;
  /// What tells apart rows of one file that have the same sheet and number under other options.
  std::string (*name_part)(const Options&) = nullptr;

  /// A file format also gets FileSinkOptions() without listing them.
  OptionList sink_options;
  Result<std::unique_ptr<Sink>> (*make_sink)(const std::string& location, Context&) = nullptr;
  /// For a dry run, in which no sink is prepared: checks the columns that the options name.
  Status (*check_columns)(std::span<const std::shared_ptr<arrow::Schema>> tables,
                          const Options&) = nullptr;
  ReadBackRules read_back;

  /// For a store with a configuration or a login that only this machine has: the options, secret
  /// ones too, with which any other machine acts as this user.
  Result<Settings> (*delegate)(const std::string& url, Context&) = nullptr;
};

}  // namespace rowferry
