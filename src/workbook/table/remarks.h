#pragma once

#include <map>
#include <mutex>
#include <string>

#include "core/context.h"
#include "core/wire.h"

namespace rowferry {

/// Gathers what is to be said of single workbooks and sheets, so that a thousand alike make one
/// message. Any thread may add to it.
class Remarks {
 public:
  void Add(Severity severity, const Place& place, const std::string& text);
  void SayAll(Context& context);

  void Write(WireWriter& out);
  /// Adds those that another process wrote.
  void Read(WireReader& in);

 private:
  struct Remark {
    Severity severity;
    Place first;
    int64_t others = 0;
  };

  void Merge(const std::string& text, const Remark& remark);

  std::mutex mutex_;
  std::map<std::string, Remark> remarks_;
};

}  // namespace rowferry
