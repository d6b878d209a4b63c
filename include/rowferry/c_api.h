// The C ABI of librowferry.so. Functions are added to it, but never changed or removed.
//
//   RowferryRun* run = rowferry_run_new();
//   rowferry_run_set_option(run, "sheet", "Q3");
//   const char* source = "orders.xlsx";
//   struct ArrowArrayStream rows;
//   if (rowferry_run_read(run, &source, 1, &rows) != 0) puts(rowferry_run_error(run, "message"));
//   rowferry_run_free(run);
//
// Text is UTF-8 and is copied. No pointer may be null unless that is stated. A function that
// returns an int gives 0 or, like an Arrow stream, an errno value.

#ifndef ROWFERRY_C_API_H_
#define ROWFERRY_C_API_H_

#include <stddef.h>

/// Grows by one with each release that adds a function.
#define ROWFERRY_ABI_VERSION 1

#define ROWFERRY_EXPORT __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming): C names.

/// From Arrow's C stream interface. Any Arrow library has its definition.
struct ArrowArrayStream;

/// The options, messages and error of one job. A run and its stream are for one thread at a time,
/// except for rowferry_run_cancel. Different runs are independent.
typedef struct RowferryRun RowferryRun;

/// `severity` is "note" (a choice that the run made) or "warning" (a value did not arrive as it
/// was). Calls come from any thread, never two at once, and must not call back into the run.
typedef void (*RowferryMessageHandler)(void* user_data, const char* severity, const char* message);

/// The ROWFERRY_ABI_VERSION of the loaded library.
ROWFERRY_EXPORT int rowferry_abi_version(void);
/// Its release, such as "0.1.0".
ROWFERRY_EXPORT const char* rowferry_version(void);

/// Null if there is no memory.
ROWFERRY_EXPORT RowferryRun* rowferry_run_new(void);
/// The run's stream and batches stay valid until they are released. `run` may be null.
ROWFERRY_EXPORT void rowferry_run_free(RowferryRun* run);

/// Gives an option as the command line does, without its dashes. A flag is "true" or "false".
/// Names and values are checked when the job starts.
ROWFERRY_EXPORT int rowferry_run_set_option(RowferryRun* run, const char* name, const char* value);
/// Adds one item to an option that takes several. Commas and quotes in it are plain text.
ROWFERRY_EXPORT int rowferry_run_add_item(RowferryRun* run, const char* name, const char* item);
/// Set it before the job starts. `user_data` must stay valid until the stream is released.
/// Without a handler, or with a null one, messages are dropped.
ROWFERRY_EXPORT void rowferry_run_on_message(RowferryRun* run, RowferryMessageHandler handler,
                                             void* user_data);

/// Starts the run's one job: reading the sources as one table. It returns when the schema is known,
/// which for a workbook or a text file takes a pass over it. After a failure `out` is released.
ROWFERRY_EXPORT int rowferry_run_read(RowferryRun* run, const char* const* sources, size_t count,
                                      struct ArrowArrayStream* out);

/// Makes the current or next call of the job, or of its stream, fail soon with ECANCELED.
/// It may be called from any thread and from a signal handler.
ROWFERRY_EXPORT void rowferry_run_cancel(RowferryRun* run);

/// A part of the last failure of the run or its stream, or null if there is no such part.
/// The text is valid until the next failure, or until the run is freed.
///   message    All parts in one text, for people.
///   kind       "usage", "data", "io" or "cancelled".
///   cause, remedy
///   location   The file or store, without secrets.
///   sheet, cell, row (counted from 1; the line of a text file), key, column (its name)
ROWFERRY_EXPORT const char* rowferry_run_error(const RowferryRun* run, const char* part);

// NOLINTEND(readability-identifier-naming)

#ifdef __cplusplus
}
#endif

#endif  // ROWFERRY_C_API_H_
