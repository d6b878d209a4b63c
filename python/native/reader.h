#pragma once

#include <arrow/c/abi.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "rowferry/c_api.h"

namespace rowferry::python {

/// A run and its stream. It holds no Python object, so it can end on any thread.
///
/// The engine's threads never wait for the GIL, which the consumer might hold while it waits for
/// them: their messages are kept here until the thread that asked for rows passes them on.
class Reader {
 public:
  /// Throws std::bad_alloc.
  Reader();
  ~Reader() { Close(); }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  RowferryRun* run() { return run_.get(); }
  ArrowArrayStream* stream() { return &stream_; }
  /// Guards the run and the stream. Take it without the GIL.
  std::mutex& mutex() { return mutex_; }

  /// True for the first caller only, who may then take the rows.
  bool Claim() { return !claimed_.exchange(true); }
  [[nodiscard]] bool claimed() const { return claimed_; }
  void Close();

  [[nodiscard]] bool HasMessages();
  /// Needs the GIL. False, with a Python exception set, if a warning was turned into an error.
  bool PassOnMessages();

 private:
  struct Message {
    std::string severity;
    std::string text;
  };

  static void Keep(void* self, const char* severity, const char* text);

  std::mutex mutex_;
  std::mutex messages_mutex_;
  std::vector<Message> messages_;
  std::unique_ptr<RowferryRun, void (*)(RowferryRun*)> run_;
  ArrowArrayStream stream_{};
  std::atomic<bool> claimed_ = false;
};

}  // namespace rowferry::python
