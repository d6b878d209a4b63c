#pragma once

#include "options/options.h"

namespace rowferry {

// Every run takes these.

inline constexpr Option kThreads{.name = "threads",
                                 .type = OptionType::kInteger,
                                 .value_name = "N",
                                 .help =
                                     "The number of threads. The default is one for each available "
                                     "core, but at most one for every 16 MiB of --memory.",
                                 .min = 1,
                                 .max = 1024,
                                 .tunes_only = true};
inline constexpr Option kMemory{
    .name = "memory",
    .type = OptionType::kBytes,
    .value_name = "SIZE",
    .default_value = "512MiB",
    .help = "The memory budget for data. What does not fit goes to --temp-dir.",
    .min = int64_t{16} << 20,
    .tunes_only = true};
inline constexpr Option kTempDir{
    .name = "temp-dir",
    .value_name = "FOLDER",
    .help = "The folder for temporary files. The default is TMPDIR, or else /tmp.",
    .tunes_only = true};
inline constexpr Option kTimezone{.name = "timezone",
                                  .value_name = "ZONE",
                                  .default_value = "UTC",
                                  .help =
                                      "The time zone for converting between timestamps with and "
                                      "without a zone, such as Europe/Berlin."};
inline constexpr Option kRejects{.name = "rejects",
                                 .value_name = "FILE",
                                 .help =
                                     "Write rows that cannot be converted or stored to this JSON "
                                     "Lines file and continue, instead of failing.",
                                 .tunes_only = true,
                                 .shared_file = true};
inline constexpr Option kMaxRejects{.name = "max-rejects",
                                    .type = OptionType::kInteger,
                                    .value_name = "N",
                                    .default_value = "10000",
                                    .help = "Fail when more rows than this are rejected.",
                                    .tunes_only = true};
inline constexpr Option kOverwrite{.name = "overwrite",
                                   .type = OptionType::kFlag,
                                   .help = "Replace the destination if it already exists."};
inline constexpr Option kTo{
    .name = "to",
    .value_name = "FORMAT",
    .help = "The output format. By default it comes from the destination's extension."};
inline constexpr Option kCheckpoint{
    .name = "checkpoint",
    .value_name = "FILE",
    .help =
        "Save progress in this file, so that running the same command again resumes an interrupted "
        "copy. The destination must be a folder or a store.",
    .tunes_only = true};
inline constexpr Option kCheckpointRows{
    .name = "checkpoint-rows",
    .type = OptionType::kInteger,
    .value_name = "N",
    .default_value = "250000",
    .help = "When reading from a store, save a checkpoint after about this many rows.",
    .min = 1};

inline constexpr Option kDryRun{.name = "dry-run",
                                .type = OptionType::kFlag,
                                .help =
                                    "Show the columns and the plan, and write nothing. For HBase, "
                                    "also count the changes to the table.",
                                .tunes_only = true};

// Every source takes these. They name columns as the source does, before --rename.

inline constexpr Option kFrom{
    .name = "from",
    .value_name = "FORMAT",
    .help = "The input format. By default it is detected from the content."};
inline constexpr Option kColumns{.name = "columns",
                                 .type = OptionType::kList,
                                 .value_name = "A,B",
                                 .help = "Read only these columns, in this order.",
                                 .needs_columns = true};
inline constexpr Option kSkipColumns{.name = "skip-columns",
                                     .type = OptionType::kList,
                                     .value_name = "A,B",
                                     .help = "Leave out these columns.",
                                     .needs_columns = true};
inline constexpr Option kRename{.name = "rename",
                                .type = OptionType::kRepeated,
                                .value_name = "OLD=NEW",
                                .help = "Rename a column.",
                                .needs_columns = true};
inline constexpr Option kType{
    .name = "type",
    .type = OptionType::kRepeated,
    .value_name = "NAME=TYPE",
    .help =
        "Read a column as this type, such as string, int64, float64, decimal(18,2), bool, date, "
        "time or timestamp. The name * stands for all other columns.",
    .needs_columns = true};
inline constexpr Option kSchema{
    .name = "schema",
    .value_name = "FILE",
    .help = "Take the columns and their types from this file, written by `inspect --json`.",
    .needs_columns = true};
inline constexpr Option kOriginColumns{
    .name = "origin-columns",
    .type = OptionType::kFlag,
    .help = "Add the columns _file, _sheet and _row, which say where each row came from.",
    .needs_columns = true};
inline constexpr Option kWhere{
    .name = "where",
    .value_name = "CONDITION",
    .help = "Read only rows that meet a condition, such as \"amount > 100 and region = 'EU'\".",
    .filters_rows = true,
    .needs_columns = true};
inline constexpr Option kLimit{.name = "limit",
                               .type = OptionType::kInteger,
                               .value_name = "N",
                               .help = "Stop after this many rows.",
                               .filters_rows = true};

// Several connectors list these as their own.

inline constexpr Option kHeader{
    .name = "header",
    .type = OptionType::kFlag,
    .default_value = "true",
    .help = "Take column names from the header row. With --no-header, columns are named A, B, C."};
inline constexpr Option kHeaderRow{
    .name = "header-row",
    .type = OptionType::kInteger,
    .value_name = "N",
    .help = "The number of the header row. By default it is the first row below any title.",
    .min = 1};
inline constexpr Option kSkipRows{.name = "skip-rows",
                                  .type = OptionType::kInteger,
                                  .value_name = "N",
                                  .help = "Skip this many rows at the top, counting empty ones."};
inline constexpr Option kKeepEmptyRows{
    .name = "keep-empty-rows",
    .type = OptionType::kFlag,
    .help = "Read a row of empty cells as a row of nulls, instead of skipping it."};
inline constexpr Option kNullValue{.name = "null-value",
                                   .type = OptionType::kRepeated,
                                   .value_name = "TEXT",
                                   .help = "Read this text as null."};
inline constexpr Option kCells{
    .name = "cells",
    .type = OptionType::kFlag,
    .help = "Read one row for each cell, with the cell's position and value."};
inline constexpr Option kOutCells{.name = "out-cells",
                                  .type = OptionType::kFlag,
                                  .help =
                                      "Write one cell for each input row. The input has the "
                                      "columns that the cells command prints."};
inline constexpr Option kOutHeader{.name = "out-header",
                                   .type = OptionType::kFlag,
                                   .default_value = "true",
                                   .help = "Write the column names as the first row."};
inline constexpr Option kKey{.name = "key",
                             .type = OptionType::kList,
                             .value_name = "A,B",
                             .help =
                                 "The columns that form the HBase row key, document id or primary "
                                 "key. Use the names after --rename.",
                             .needs_columns = true};
inline constexpr Option kUser{.name = "user",
                              .value_name = "NAME",
                              .help = "Log in to the source as this user.",
                              .tunes_only = true};
inline constexpr Option kPassword{
    .name = "password", .value_name = "SECRET", .help = "The source's password.", .secret = true};
inline constexpr Option kOutUser{.name = "out-user",
                                 .value_name = "NAME",
                                 .help = "Log in to the destination as this user.",
                                 .tunes_only = true};
inline constexpr Option kOutPassword{.name = "out-password",
                                     .value_name = "SECRET",
                                     .help = "The destination's password.",
                                     .secret = true};
inline constexpr Option kMaxRate{
    .name = "max-rate",
    .type = OptionType::kInteger,
    .value_name = "ROWS",
    .help = "Transfer at most this many rows a second, to limit the load on a live cluster.",
    .min = 1,
    .tunes_only = true};
inline constexpr Option kDefine{.name = "define",
                                .type = OptionType::kRepeated,
                                .value_name = "KEY=VALUE",
                                .help =
                                    "Set a configuration property of Hadoop, HBase, or a tool that "
                                    "rowferry replaces. -D is short for it."};

/// The engine sorts the rows, unless the source's connector lists this option as its own.
inline constexpr Option kSort{
    .name = "sort",
    .type = OptionType::kList,
    .value_name = "A,B:desc",
    .help =
        "Sort the rows by these columns, before any --limit. Elasticsearch sorts on the server."};

/// With this option, a store that otherwise needs all rows in one stream has a writer for each
/// split.
inline constexpr Option kOutUnordered{
    .name = "out-unordered",
    .type = OptionType::kFlag,
    .help =
        "Write rows in parallel, in any order, as the workers of a cluster must. If several rows "
        "have the same key, any of them may be kept."};

}  // namespace rowferry
