#include "core/wire.h"

#include <cstring>

namespace rowferry {

WireWriter& WireWriter::Integer(int64_t value) {
  bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
  return *this;
}

WireWriter& WireWriter::Text(std::string_view bytes) {
  Integer(static_cast<int64_t>(bytes.size()));
  bytes_ += bytes;
  return *this;
}

int64_t WireReader::Integer() {
  int64_t value = 0;
  overrun_ = overrun_ || rest_.size() < sizeof value;
  if (overrun_) return 0;
  std::memcpy(&value, rest_.data(), sizeof value);
  rest_.remove_prefix(sizeof value);
  return value;
}

size_t WireReader::Count() {
  const auto count = static_cast<size_t>(Integer());
  overrun_ = overrun_ || count > rest_.size();
  return overrun_ ? 0 : count;
}

std::string WireReader::Text() {
  const size_t size = Count();
  std::string text(rest_.substr(0, size));
  rest_.remove_prefix(size);
  return text;
}

Status WireReader::Finish() const {
  if (!overrun_ && rest_.empty()) return Status::OK();
  return DataError("a plan, split or receipt is damaged, or comes from another version");
}

}  // namespace rowferry
