#pragma once

#include <curl/curl.h>

#include <array>
#include <memory>
#include <string>

#include "connectors/elasticsearch/client/endpoint.h"
#include "connectors/elasticsearch/client/exchange.h"

namespace rowferry::elasticsearch {

/// One attempt at a request, on one node. The cluster and the request must outlive it.
class Transfer {
 public:
  enum class Outcome : uint8_t {
    kAnswered,
    kNotApplied,  ///< The node was out of reach, or too busy to start.
    kUnknown,     ///< The request may or may not have been applied.
    kHopeless,    ///< No other attempt would do better.
  };

  Transfer(const Cluster& cluster, const std::string& node, const Request& request);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;
  ~Transfer() = default;

  [[nodiscard]] CURL* handle() const { return handle_.get(); }

  /// Call once, with the result that libcurl gave.
  Outcome Finish(CURLcode code);
  /// After Finish: the reply, whatever its status, or the reason why there is none.
  Result<Reply> TakeReply(bool is_first_contact);

 private:
  static size_t Receive(const char* data, size_t size, size_t count, void* self);
  static int BeforeSending(void* self, char* server, char* local, int server_port, int local_port);
  template <typename Value>
  void Set(CURLoption option, Value value);
  void SetText(CURLoption option, const std::string& text);
  void AddHeader(const std::string& line);
  void SetLogin(const Request& request);
  void SetConnection();
  [[nodiscard]] std::string Remedy(bool is_first_contact) const;

  const Cluster& cluster_;
  std::string node_;
  bool repeatable_;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  CURLcode code_ = CURLE_OK;
  int times_sent_ = 0;
  Reply reply_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_;
};

}  // namespace rowferry::elasticsearch
