#include "connectors/hbase/rpc/stream.h"

#include <array>

#include "connectors/hbase/rpc/fault.h"
#include "core/bytes.h"

namespace rowferry::hbase {
namespace {

class ProtectedStream final : public Stream {
 public:
  ProtectedStream(std::unique_ptr<Stream> inner, std::unique_ptr<SaslClient> login)
      : inner_(std::move(inner)), login_(std::move(login)) {}

  Status Write(std::string_view bytes) override {
    ARROW_ASSIGN_OR_RAISE(const std::string token, login_->Wrap(bytes));
    return inner_->WriteSized(token);
  }

  Result<size_t> ReadSome(std::span<char> out) override {
    while (taken_ == plain_.size()) {
      ARROW_ASSIGN_OR_RAISE(const int32_t size, inner_->ReadInt32());
      ARROW_ASSIGN_OR_RAISE(const std::string token, inner_->ReadBytes(size, INT32_MAX));
      ARROW_ASSIGN_OR_RAISE(plain_, login_->Unwrap(token));
      taken_ = 0;
    }
    const size_t count = plain_.copy(out.data(), out.size(), taken_);
    taken_ += count;
    return count;
  }

 private:
  std::unique_ptr<Stream> inner_;
  std::unique_ptr<SaslClient> login_;
  std::string plain_;
  size_t taken_ = 0;
};

}  // namespace

Status Stream::Read(std::span<char> out) {
  while (!out.empty()) {
    ARROW_ASSIGN_OR_RAISE(const size_t count, ReadSome(out));
    out = out.subspan(count);
  }
  return Status::OK();
}

Result<int32_t> Stream::ReadInt32() {
  std::array<char, sizeof(int32_t)> bytes{};
  ARROW_RETURN_NOT_OK(Read(bytes));
  return ByteReader(std::string_view(bytes)).BigEndian<int32_t>();
}

Result<std::string> Stream::ReadBytes(int32_t size, int32_t most) {
  if (size < 0 || size > most) {
    return Fault(Recovery::kRelocate, "the answer is not in the expected protocol");
  }
  std::string bytes;
  Status status;
  bytes.resize_and_overwrite(size, [&](char* out, size_t) {
    status = Read({out, static_cast<size_t>(size)});
    return status.ok() ? size : 0;
  });
  ARROW_RETURN_NOT_OK(status);
  return bytes;
}

Status Stream::WriteSized(std::string_view bytes) {
  std::string framed;
  AppendBigEndian(static_cast<uint32_t>(bytes.size()), framed);
  return Write(framed.append(bytes));
}

std::unique_ptr<Stream> ProtectStream(std::unique_ptr<Stream> inner,
                                      std::unique_ptr<SaslClient> login) {
  return std::make_unique<ProtectedStream>(std::move(inner), std::move(login));
}

}  // namespace rowferry::hbase
