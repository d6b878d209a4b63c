#include "storage/webhdfs/http_call.h"

#include <curl/curl.h>

#include <chrono>

#include "auth/system_authorities.h"
#include "core/text.h"
#include "core/values/scalar_text.h"
#include "storage/local_disk.h"

namespace rowferry::webhdfs {
namespace {

constexpr size_t kMostReplyBytes = size_t{512} << 20;
constexpr long kConnectSeconds = 10;
constexpr long kBufferBytes = 256 << 10;

}  // namespace

HttpCall::HttpCall(HttpRequest request)
    : request_(std::move(request)), easy_(curl_easy_init()), multi_(curl_multi_init()) {
  const auto set = [this](CURLoption option, auto value) {
    curl_easy_setopt(easy_, option, value);
  };
  set(CURLOPT_URL, request_.url.c_str());
  set(CURLOPT_PROTOCOLS_STR, "http,https");
  set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
  if (request_.has_body) {
    set(CURLOPT_UPLOAD, 1L);
    set(CURLOPT_READFUNCTION, &OnSend);
    set(CURLOPT_READDATA, this);
    request_.headers.insert(request_.headers.end(),
                            {"Content-Type: application/octet-stream", "Expect:"});
  } else if (request_.method == "PUT") {
    request_.headers.emplace_back("Content-Length: 0");
  }
  // A cluster that guards against forged requests asks for it.
  request_.headers.emplace_back("X-XSRF-HEADER: rowferry");
  for (const std::string& line : request_.headers) {
    headers_ = curl_slist_append(headers_, line.c_str());
  }
  set(CURLOPT_HTTPHEADER, headers_);
  if (const std::string file = SystemAuthorities(); !file.empty())
    set(CURLOPT_CAINFO, file.c_str());
  set(CURLOPT_USERAGENT, "rowferry");
  set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_TCP_KEEPALIVE, 1L);
  set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  set(CURLOPT_BUFFERSIZE, kBufferBytes);
  set(CURLOPT_UPLOAD_BUFFERSIZE, kBufferBytes);
  static_assert(sizeof detail_ >= CURL_ERROR_SIZE);
  set(CURLOPT_ERRORBUFFER, detail_.data());
  set(CURLOPT_WRITEFUNCTION, &OnReceive);
  set(CURLOPT_WRITEDATA, this);
  if (curl_multi_add_handle(multi_, easy_) != CURLM_OK) outcome_ = IoError("libcurl cannot start");
}

HttpCall::~HttpCall() {
  curl_multi_remove_handle(multi_, easy_);
  curl_easy_cleanup(easy_);
  curl_multi_cleanup(multi_);
  curl_slist_free_all(headers_);
}

size_t HttpCall::OnSend(char* out, size_t size, size_t count, void* self) {
  auto& call = *static_cast<HttpCall*>(self);
  if (call.pending_.empty()) return call.body_has_ended_ ? 0 : CURL_READFUNC_PAUSE;
  const size_t taken = call.pending_.copy(out, size * count);
  call.pending_.remove_prefix(taken);
  call.has_moved_ = true;
  return taken;
}

size_t HttpCall::OnReceive(const char* data, size_t size, size_t count, void* self) {
  auto& call = *static_cast<HttpCall*>(self);
  const std::string_view bytes(data, size * count);
  HttpReply& reply = call.reply_;
  call.has_moved_ = true;
  long status = 0;
  curl_easy_getinfo(call.easy_, CURLINFO_RESPONSE_CODE, &status);
  if (status == 200 && !call.request_.out.empty()) {
    const std::span<char> room = call.request_.out.subspan(reply.out_bytes);
    const size_t taken = bytes.copy(room.data(), room.size());
    reply.out_bytes += taken;
    return taken;
  }
  if (reply.body.size() > kMostReplyBytes) return CURL_WRITEFUNC_ERROR;
  reply.body += bytes;
  return bytes.size();
}

void HttpCall::Run() {
  using Clock = std::chrono::steady_clock;
  Clock::time_point last_move = Clock::now();
  if (request_.has_body && !outcome_) curl_easy_pause(easy_, CURLPAUSE_CONT);
  while (!outcome_) {
    int running = 0;
    curl_multi_perform(multi_, &running);
    if (running == 0) return Collect();
    if (pending_.empty() && !body_has_ended_) return;
    if (std::exchange(has_moved_, false)) last_move = Clock::now();
    const Clock::duration silence = Clock::now() - last_move;
    if (request_.cancellable != nullptr &&
        silence >= std::chrono::seconds(request_.grace_seconds) &&
        !request_.cancellable->CheckCancelled().ok()) {
      outcome_ = request_.cancellable->CheckCancelled();
    } else if (silence > std::chrono::seconds(request_.silent_seconds)) {
      outcome_ =
          IoError("{} has been silent for {} s", ServerOf(request_.url), request_.silent_seconds);
    } else {
      curl_multi_poll(multi_, nullptr, 0, kPatienceMs, nullptr);
    }
  }
}

void HttpCall::Collect() {
  int left = 0;
  const CURLMsg* message = curl_multi_info_read(multi_, &left);
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-union-access)
  const CURLcode code = message != nullptr ? message->data.result : CURLE_FAILED_INIT;
  long status = 0;
  curl_easy_getinfo(easy_, CURLINFO_RESPONSE_CODE, &status);
  reply_.status = static_cast<int>(status);
  const char* location = nullptr;
  curl_easy_getinfo(easy_, CURLINFO_REDIRECT_URL, &location);
  if (location != nullptr) reply_.location = location;
  // A server that refuses a body may hang up while it is being sent.
  if (code == CURLE_OK || status >= 400) {
    outcome_ = Status::OK();
    return;
  }
  outcome_ = IoError("no answer from {}: {}", ServerOf(request_.url),
                     Printable(detail_[0] != '\0' ? detail_.data() : curl_easy_strerror(code)))
                 .Remedy(code == CURLE_PEER_FAILED_VERIFICATION
                             ? "name the cluster's authority in SSL_CERT_FILE"
                             : "check that it runs, and that this is the port of its web server");
}

bool HttpCall::Send(std::string_view bytes) {
  pending_ = bytes;
  Run();
  pending_ = {};
  return !outcome_;
}

Result<HttpReply> HttpCall::Finish() {
  body_has_ended_ = true;
  Run();
  ARROW_RETURN_NOT_OK(outcome_.value_or(Status::OK()));
  return reply_;
}

std::string EscapedPath(std::string_view path) {
  std::string escaped;
  for (const char c : path) {
    const bool is_plain = IsLetter(c) || IsDigit(c) || std::string_view("-._~/").contains(c);
    escaped += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return escaped;
}

std::string ServerOf(std::string_view url) {
  url.remove_prefix(std::min(url.find("//") + 2, url.size()));
  return Printable(url.substr(0, url.find_first_of("/?")));
}

}  // namespace rowferry::webhdfs
