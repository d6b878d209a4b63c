#include "connectors/hbase/rpc/socket.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <system_error>

#include "connectors/hbase/rpc/fault.h"
#include "core/text.h"

namespace rowferry::hbase {
namespace {

constexpr int kCancellationCheckMs = 50;

}  // namespace

Result<Address> Address::Parse(std::string_view text, uint16_t default_port) {
  Address address{std::string(Trim(text)), default_port};
  std::string& host = address.host;
  const size_t colon = host.rfind(':');
  if (colon != std::string::npos && !host.ends_with(']')) {
    const char* const end = host.data() + host.size();
    const auto parsed = std::from_chars(&host[colon + 1], end, address.port);
    if (parsed.ec != std::errc() || parsed.ptr != end) address.port = 0;
    host.resize(colon);
  }
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.empty() || address.port == 0) return UsageError("{} is not HOST:PORT", Quoted(text));
  return address;
}

std::string Address::ToString() const {
  return Printable(host.contains(':') ? fmt::format("[{}]:{}", host, port)
                                      : fmt::format("{}:{}", host, port));
}

Result<std::unique_ptr<Socket>> Socket::Connect(const Address& address, int64_t timeout_ms,
                                                const Context& context) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int code =
      getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &found);
  if (code != 0) {
    return Fault(Recovery::kRelocate, fmt::format("the host {} is unknown: {}",
                                                  Quoted(address.host), gai_strerror(code)));
  }
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
  Status status;
  for (const addrinfo* next = found; next != nullptr; next = next->ai_next) {
    const int descriptor = ::socket(next->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    std::unique_ptr<Socket> socket(new Socket(descriptor, address, timeout_ms, context));
    int error = 0;
    if (descriptor < 0 || connect(descriptor, next->ai_addr, next->ai_addrlen) != 0) error = errno;
    status = error == EINPROGRESS ? socket->Await(POLLOUT) : Status::OK();
    if (!status.ok()) continue;
    socklen_t size = sizeof error;
    if (error == EINPROGRESS) getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &error, &size);
    if (error == 0) {
      const int on = 1;
      setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
      return socket;
    }
    status = socket->Failure(error);
  }
  return status;
}

Socket::~Socket() {
  if (descriptor_ >= 0) close(descriptor_);
}

Status Socket::Failure(int code) const {
  return Fault(Recovery::kRelocate, fmt::format("{}: {}", address_.ToString(),
                                                ToLower(std::generic_category().message(code))));
}

Status Socket::Await(int16_t event) {
  pollfd wanted{.fd = descriptor_, .events = event};
  for (int64_t waited = 0; waited < timeout_ms_; waited += kCancellationCheckMs) {
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
    if (poll(&wanted, 1, kCancellationCheckMs) > 0) return Status::OK();
  }
  return Fault(Recovery::kRelocate,
               fmt::format("{} did not answer within {} ms", address_.ToString(), timeout_ms_));
}

Status Socket::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else {
      ARROW_RETURN_NOT_OK(errno == EAGAIN ? Await(POLLOUT) : Failure(errno));
    }
  }
  return Status::OK();
}

Result<size_t> Socket::ReadSome(std::span<char> out) {
  while (true) {
    const ssize_t count = recv(descriptor_, out.data(), out.size(), 0);
    if (count > 0) return count;
    if (count == 0) {
      return Fault(Recovery::kRelocate, address_.ToString() + " closed the connection");
    }
    ARROW_RETURN_NOT_OK(errno == EAGAIN ? Await(POLLIN) : Failure(errno));
  }
}

std::string Socket::CanonicalHost() const {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;
  auto* const peer = reinterpret_cast<sockaddr*>(&storage);
  std::array<char, NI_MAXHOST> name{};
  if (getpeername(descriptor_, peer, &size) != 0 ||
      getnameinfo(peer, size, name.data(), name.size(), nullptr, 0, NI_NAMEREQD) != 0) {
    return address_.host;
  }
  return name.data();
}

}  // namespace rowferry::hbase
