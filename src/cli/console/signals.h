#pragma once

#include <atomic>

namespace rowferry {

/// Makes SIGINT, SIGTERM and SIGHUP set Interrupted(), and turns a closed pipe or a file size limit
/// into an error of the write. A second Ctrl-C ends the process at once, and so does a clean-up
/// that takes more than ten seconds.
void HandleSignals();

const std::atomic<bool>& Interrupted();

/// Ends the process by the signal that interrupted it, if one did, so that a shell's loop stops.
void DieIfInterrupted();

}  // namespace rowferry
