#pragma once

#include <cstdint>
#include <initializer_list>

namespace rowferry {

/// Something that a connector can do. Shared code and other connectors ask for an ability, and
/// never for a connector's name, its class or its list of options.
enum class Ability : uint8_t {
  /// The connector opens a location itself, such as a server's URL. Otherwise it is a file format,
  /// for which the engine lists the files.
  kStore,
  kWideRows,    ///< A row is a key with cells that are named FAMILY:QUALIFIER.
  kTypedFiles,  ///< A file records the exact type of each column, bytes included.

  kRead,           ///< The connector has `make_source`.
  kSortOnRead,     ///< The source applies --sort itself.
  kDelimitedText,  ///< The source reads delimited text, so --from may choose it for such files.
  kCallerBatches,  ///< The source reads the record batches that a library's caller supplies.
  /// A store's source has Source::Resume. A file format needs none: its plan holds as long as the
  /// files are unchanged.
  kResumeReading,
  /// Origin::keys ascend within each split, so a checkpoint may end a step at any key.
  kResumeByKey,

  kWrite,  ///< The connector has `make_sink`.
  /// Each split has its own writer, and the writers may run at once, in any process. Otherwise one
  /// writer, as split 0, gets all rows in order. A source without splits still has one writer.
  kParallelWriters,
  /// Each split has its own writer, and one finishes before the next starts. This ability overrules
  /// kParallelWriters.
  kSequentialWriters,
  kAtomicCommit,     ///< A failed run leaves the destination as it was.
  kDictionaryCodes,  ///< The sink takes text as dictionary codes. See Batch::rows.
  kMixedColumns,     ///< The sink stores each value of a union as its own type.
  /// The sink stores timestamps as microseconds if it is told that no value needs nanoseconds.
  kNarrowTimestamps,
  kAnyRowOrder,  ///< The sink sorts what it is given, so the source may send rows in any order.
  /// Each source is a table of its own. The sink gets Prepare and one writer for each in turn,
  /// numbered as splits, and then one Commit.
  kTablePerSource,
  kResumeWriting,   ///< The sink has Sink::Resume.
  kPreviewChanges,  ///< Under --dry-run the sink takes the rows, and counts what it would change.
  /// Without --key, the sink adds a row again each time that it is given the row.
  kKeylessAppend,
  kDeletesNulls,  ///< The sink deletes a stored value where the source has a null.
};

class Abilities {
 public:
  constexpr Abilities() = default;
  constexpr Abilities(std::initializer_list<Ability> abilities) {
    for (const Ability ability : abilities) bits_ |= Bit(ability);
  }

  [[nodiscard]] constexpr bool Has(Ability ability) const { return (bits_ & Bit(ability)) != 0; }
  [[nodiscard]] constexpr Abilities With(Ability ability) const {
    return Abilities(bits_ | Bit(ability));
  }
  [[nodiscard]] constexpr Abilities Without(Ability ability) const {
    return Abilities(bits_ & ~Bit(ability));
  }
  /// Removes `ability` unless `condition` holds.
  [[nodiscard]] constexpr Abilities OnlyIf(Ability ability, bool condition) const {
    return condition ? *this : Without(ability);
  }

 private:
  explicit constexpr Abilities(uint32_t bits) : bits_(bits) {}

  static constexpr uint32_t Bit(Ability ability) {
    return uint32_t{1} << static_cast<uint8_t>(ability);
  }

  uint32_t bits_ = 0;
};

}  // namespace rowferry
