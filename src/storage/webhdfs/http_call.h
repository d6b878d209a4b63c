#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/context.h"

struct curl_slist;  // NOLINT(readability-identifier-naming)

namespace rowferry::webhdfs {

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  std::vector<std::string> headers;
  bool has_body = false;  ///< It follows through Send.
  /// Takes the body of a reply of 200, which must not be longer.
  std::span<char> out;
  const Context* cancellable = nullptr;
  /// In a cancelled run it goes on until nothing has moved for this long.
  int64_t grace_seconds = 0;
  int64_t silent_seconds = 0;  ///< It fails once nothing has moved for this long.
};

struct HttpReply {
  int status = 0;
  std::string body;
  size_t out_bytes = 0;  ///< Those that went to HttpRequest::out.
  std::string location;  ///< Of a redirection.
};

/// One request, which runs on the caller's thread during Send and Finish. Dropping it hangs up.
class HttpCall {
 public:
  explicit HttpCall(HttpRequest request);
  ~HttpCall();
  HttpCall(const HttpCall&) = delete;
  HttpCall& operator=(const HttpCall&) = delete;

  /// False if the call has ended before the bytes were sent: Finish then tells why.
  bool Send(std::string_view bytes);
  /// It fails only if there is no whole reply. No message has the URL, which may hold a token.
  Result<HttpReply> Finish();

 private:
  static size_t OnSend(char* out, size_t size, size_t count, void* self);
  static size_t OnReceive(const char* data, size_t size, size_t count, void* self);

  /// Until the pending bytes are sent or, once the body has ended, until the call has.
  void Run();
  void Collect();

  HttpRequest request_;
  void* easy_ = nullptr;
  void* multi_ = nullptr;
  curl_slist* headers_ = nullptr;
  std::array<char, 256> detail_{};
  std::string_view pending_;
  bool body_has_ended_ = false;
  bool has_moved_ = false;
  std::optional<Status> outcome_;
  HttpReply reply_;
};

/// Escapes all but letters, digits, -._~ and slashes.
std::string EscapedPath(std::string_view path);

/// "host:port" of a URL.
std::string ServerOf(std::string_view url);

}  // namespace rowferry::webhdfs
