#include "engine/formats.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/text.h"
#include "engine/registry.h"
#include "storage/output_file.h"

namespace rowferry {
namespace {

bool Plays(const Connector& connector, Role role) {
  return connector.Has(role == Role::kReading ? Ability::kRead : Ability::kWrite);
}

bool HasExtension(const Connector& connector, std::string_view extension) {
  return std::ranges::contains(connector.extensions, extension);
}

std::vector<std::string> FormatNames(Role role) {
  std::vector<std::string> names;
  for (const Connector* connector : Connectors()) {
    if (Plays(*connector, role) && !connector->Has(Ability::kStore))
      names.emplace_back(connector->name);
  }
  return names;
}

const Connector* FormatNamed(std::string_view name, Role role) {
  const Connector* by_extension = nullptr;
  for (const Connector* connector : Connectors()) {
    if (!Plays(*connector, role) || connector->Has(Ability::kStore)) continue;
    if (connector->name == name) return connector;
    if (by_extension == nullptr && HasExtension(*connector, name)) by_extension = connector;
  }
  return by_extension;
}

/// A signature beats the extension, which beats a mere resemblance. If only its extension suggests
/// a format, the file goes to that format last of all, so that the reader can say what is wrong
/// with it.
int Rank(Recognition recognition, bool has_extension) {
  if (recognition == Recognition::kCertain) return has_extension ? 7 : 6;
  if (recognition == Recognition::kLikely) return has_extension ? 5 : 3;
  if (recognition == Recognition::kPossible) return has_extension ? 4 : 1;
  return has_extension ? 2 : 0;
}

/// Other office documents have the same signature as a workbook, and often lie beside one.
bool IsOtherOfficeDocument(std::string_view extension) {
  constexpr auto kExtensions =
      std::to_array<std::string_view>({"doc", "docx", "docm", "dotx", "ppt", "pptx", "pptm", "ppsx",
                                       "odt", "odp", "odg", "vsd", "vsdx", "msg", "pages", "key"});
  return std::ranges::contains(kExtensions, extension);
}

/// Returns null if no format recognises the file.
Result<const Connector*> Recognise(InputFile& file) {
  if (file.was_listed() && IsOtherOfficeDocument(file.extension())) return nullptr;
  ARROW_ASSIGN_OR_RAISE(const std::string head, file.Head());
  const std::string extension = file.extension();
  // A signature with the right extension has the top rank, so the slower tests for text are
  // skipped.
  for (const Connector* connector : Connectors()) {
    if (!connector->Has(Ability::kStore) && HasExtension(*connector, extension) &&
        Plays(*connector, Role::kReading) && connector->recognise(head) == Recognition::kCertain) {
      return connector;
    }
  }
  const Connector* best = nullptr;
  // Any text can pass for a table of one column, so a listed file such as a README needs more
  // evidence.
  const bool needs_more = file.was_listed() && !extension.empty();
  int best_rank = needs_more ? Rank(Recognition::kPossible, false) : 0;
  for (const Connector* connector : Connectors()) {
    if (!Plays(*connector, Role::kReading)) continue;
    // A database in a folder is not one of the folder's tables.
    if (file.was_listed() && connector->Has(Ability::kStore)) continue;
    const int rank = Rank(connector->recognise(head), HasExtension(*connector, extension));
    if (rank > best_rank) {
      best = connector;
      best_rank = rank;
    }
  }
  return best;
}

/// Returns the candidate that finds its signature in some file and can read the other files too, as
/// workbooks read delimited text. Returns null if there is none.
Result<const Connector*> TakerOfAll(std::span<const Connector* const> candidates,
                                    const InputFiles& files) {
  for (const Connector* candidate : candidates) {
    Recognition least = Recognition::kCertain;
    Recognition most = Recognition::kNo;
    for (size_t i = 0; i < files.size() && least != Recognition::kNo; ++i) {
      ARROW_ASSIGN_OR_RAISE(const std::string head, files[i]->Head());
      const Recognition recognition = candidate->recognise(head);
      least = std::min(least, recognition);
      most = std::max(most, recognition);
    }
    if (least != Recognition::kNo && most == Recognition::kCertain) return candidate;
  }
  return nullptr;
}

/// Among tables of another format, a .txt file without columns is taken for a note and left out.
Status ForgetNotes(const InputFiles& files, std::span<const Connector*> formats) {
  const auto is_text = [](const auto& file) { return file->extension() == "txt"; };
  if (std::ranges::all_of(files, is_text)) return Status::OK();
  for (size_t i = 0; i < files.size(); ++i) {
    if (formats[i] == nullptr || !files[i]->was_listed() || !is_text(files[i])) continue;
    ARROW_ASSIGN_OR_RAISE(const std::string head, files[i]->Head());
    if (formats[i]->recognise(head) < Recognition::kLikely) formats[i] = nullptr;
  }
  return Status::OK();
}

Error UnknownFormat(const InputFile& file) {
  return DataError("this is not a format that rowferry reads")
      .At({.location = file.path()})
      .Remedy("if it is one of " + QuotedList(FormatNames(Role::kReading)) + ", pass --from");
}

}  // namespace

const Connector* FindStore(std::string_view location, Role role) {
  const size_t end = location.find("://");
  const bool is_url = end != std::string_view::npos;
  const std::string key =
      is_url ? ToLower(location.substr(0, end)) : FormatExtension(std::string(location));
  for (const Connector* connector : Connectors()) {
    if (!connector->Has(Ability::kStore) || !Plays(*connector, role)) continue;
    if (std::ranges::contains(is_url ? connector->schemes : connector->extensions, key)) {
      // Hive names the folder of a database NAME.db, and a store is never compressed.
      std::error_code ignored;
      const bool is_other = !is_url && (!ToLower(location).ends_with(key) ||
                                        std::filesystem::is_directory(location, ignored));
      return is_other ? nullptr : connector;
    }
  }
  return nullptr;
}

Result<const Connector*> FindFormat(std::string_view name, Role role) {
  if (const Connector* connector = FormatNamed(ToLower(name), role)) return connector;
  for (const Connector* store : Connectors()) {
    if (!store->Has(Ability::kStore) || (store->name != name && !HasExtension(*store, name)))
      continue;
    return UsageError("{} is a store, and not a format of files", Quoted(name))
        .Remedy(fmt::format("start its location with {}://", fmt::join(store->schemes, ":// or ")));
  }
  const bool reading = role == Role::kReading;
  return UsageError("--{}: {} is not a format that rowferry {}", reading ? "from" : "to",
                    Quoted(name), reading ? "reads" : "writes")
      .Remedy(Suggest(name, FormatNames(role)));
}

Result<const Connector*> FormatOfDestination(const std::string& location) {
  if (const Connector* connector = FormatNamed(FormatExtension(location), Role::kWriting)) {
    return connector;
  }
  std::string remedy =
      "use one of these as its extension or with --to: " + QuotedList(FormatNames(Role::kWriting));
  if (location.contains("://") && FormatExtension(location).empty() && !location.ends_with('/')) {
    std::vector<std::string> schemes;
    for (const Connector* store : Connectors()) {
      for (const std::string_view scheme : store->schemes)
        schemes.push_back(fmt::format("{}://", scheme));
    }
    remedy =
        fmt::format("start the URL of a store with one of {}; a file needs an extension or --to",
                    fmt::join(schemes, ", "));
  }
  return UsageError("the destination's name does not give a format that rowferry writes")
      .At({.location = location})
      .Remedy(std::move(remedy));
}

Result<const Connector*> FormatOfSources(InputFiles& files, Context& context) {
  std::vector<const Connector*> formats(files.size());
  ARROW_RETURN_NOT_OK(ParallelFor(context.pool(), files.size(), [&](size_t i) -> Status {
    ARROW_RETURN_NOT_OK(context.CheckCancelled());
    ARROW_ASSIGN_OR_RAISE(formats[i], At({.location = files[i]->path()}, Recognise(*files[i])));
    return Status::OK();
  }));
  ARROW_RETURN_NOT_OK(ForgetNotes(files, formats));
  std::vector<const Connector*> found;
  std::vector<std::string> examples;
  InputFiles tables;
  for (size_t i = 0; i < files.size(); ++i) {
    if (formats[i] == nullptr) {
      if (!files[i]->was_listed()) return UnknownFormat(*files[i]);
      context.Tally(Severity::kWarning, "files left out because they are not tables",
                    {.location = files[i]->path()});
      continue;
    }
    if (!std::ranges::contains(found, formats[i])) {
      found.push_back(formats[i]);
      examples.push_back(fmt::format("{} ({})", Quoted(files[i]->path()), formats[i]->name));
    }
    tables.push_back(files[i]);
  }
  if (found.empty()) return UnknownFormat(*files.front());
  files = std::move(tables);
  if (found.size() == 1) return found.front();
  ARROW_ASSIGN_OR_RAISE(const Connector* taker, TakerOfAll(found, files));
  if (taker != nullptr) return taker;
  return DataError("the sources have different formats, such as {} and {}", examples[0],
                   examples[1])
      .Remedy("choose the files of one format with a pattern such as 'folder/*.xlsx'");
}

}  // namespace rowferry
