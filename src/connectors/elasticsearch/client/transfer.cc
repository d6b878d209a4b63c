#include "connectors/elasticsearch/client/transfer.h"

#include <algorithm>

#include "connectors/elasticsearch/spelling.h"
#include "core/text.h"

namespace rowferry::elasticsearch {
namespace {

constexpr size_t kParserPadding = 64;
constexpr size_t kMostReplyBytes = size_t{1} << 30;
constexpr long kConnectSeconds = 10;
constexpr long kBufferBytes = 512 << 10;

Transfer::Outcome OutcomeOfStatus(int status) {
  switch (status) {
    case 429:
      return Transfer::Outcome::kNotApplied;
    // A proxy also says 503 when a node goes away in mid-request.
    case 408:
    case 502:
    case 503:
    case 504:
      return Transfer::Outcome::kUnknown;
    default:
      return Transfer::Outcome::kAnswered;
  }
}

Transfer::Outcome OutcomeOfFailure(CURLcode code, bool was_sent) {
  switch (code) {
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_PROXY:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_PARTIAL_FILE:
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_SEND_FAIL_REWIND:
    case CURLE_RECV_ERROR:
      return was_sent ? Transfer::Outcome::kUnknown : Transfer::Outcome::kNotApplied;
    default:
      return Transfer::Outcome::kHopeless;
  }
}

}  // namespace

template <typename Value>
void Transfer::Set(CURLoption option, Value value) {
  curl_easy_setopt(handle(), option, value);
}

void Transfer::SetText(CURLoption option, const std::string& text) {
  if (!text.empty()) Set(option, text.c_str());
}

void Transfer::AddHeader(const std::string& line) {
  headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
}

Transfer::Transfer(const Cluster& cluster, const std::string& node, const Request& request)
    : cluster_(cluster),
      node_(node),
      repeatable_(request.repeatable),
      headers_(nullptr, curl_slist_free_all),
      handle_(curl_easy_init(), curl_easy_cleanup) {
  SetText(CURLOPT_URL, node + cluster.path_prefix + request.path);
  Set(CURLOPT_CUSTOMREQUEST, request.method);
  if (std::string_view(request.method) != "GET") {
    Set(CURLOPT_POSTFIELDS, request.body.data());
    Set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
    AddHeader(request.is_bulk ? "Content-Type: application/x-ndjson"
                              : "Content-Type: application/json");
  }
  AddHeader("Accept: application/json");
  AddHeader("Expect:");
  SetLogin(request);
  SetConnection();
  Set(CURLOPT_HTTPHEADER, headers_.get());
  Set(CURLOPT_USERAGENT, "rowferry");
  Set(CURLOPT_ERRORBUFFER, detail_.data());
  Set(CURLOPT_WRITEFUNCTION, &Receive);
  Set(CURLOPT_WRITEDATA, this);
  Set(CURLOPT_PREREQFUNCTION, &BeforeSending);
  Set(CURLOPT_PREREQDATA, this);
}

// When a connection that it reused dies without a reply, libcurl itself sends the request again.
int Transfer::BeforeSending(void* self, char* /*server*/, char* /*local*/, int /*server_port*/,
                            int /*local_port*/) {
  auto& transfer = *static_cast<Transfer*>(self);
  const bool allowed = ++transfer.times_sent_ == 1 || transfer.repeatable_;
  return allowed ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

void Transfer::SetLogin(const Request& request) {
  for (const std::string& header : cluster_.headers) AddHeader(header);
  SetText(CURLOPT_USERNAME, cluster_.user);
  SetText(CURLOPT_PASSWORD, cluster_.password);
  if (cluster_.sigv4.empty()) return;
  SetText(CURLOPT_AWS_SIGV4, "aws:amz:" + cluster_.sigv4);
  AddHeader("x-amz-content-sha256: " + Hex(Sha256(request.body)));
}

void Transfer::SetConnection() {
  SetText(CURLOPT_PROXY, cluster_.proxy);
  SetText(CURLOPT_CAINFO, cluster_.ca_file);
  SetText(CURLOPT_SSLCERT, cluster_.client_cert);
  SetText(CURLOPT_SSLKEY, cluster_.client_key);
  // Without a password OpenSSL would prompt for one, from the network thread.
  Set(CURLOPT_KEYPASSWD, "");
  Set(CURLOPT_SSL_VERIFYPEER, cluster_.verify_authority ? 1L : 0L);
  Set(CURLOPT_SSL_VERIFYHOST, cluster_.verify_name ? 2L : 0L);
  Set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
  Set(CURLOPT_NOSIGNAL, 1L);
  Set(CURLOPT_TCP_KEEPALIVE, 1L);
  Set(CURLOPT_CONNECTTIMEOUT, std::min<long>(kConnectSeconds, cluster_.timeout_seconds));
  Set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  Set(CURLOPT_LOW_SPEED_TIME, static_cast<long>(cluster_.timeout_seconds));
  Set(CURLOPT_BUFFERSIZE, kBufferBytes);
  Set(CURLOPT_UPLOAD_BUFFERSIZE, kBufferBytes);
}

size_t Transfer::Receive(const char* data, size_t size, size_t count, void* self) {
  auto& transfer = *static_cast<Transfer*>(self);
  std::string& body = transfer.reply_.body;
  curl_off_t announced = 0;
  curl_easy_getinfo(transfer.handle(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &announced);
  const size_t needed =
      std::max<size_t>(std::max<curl_off_t>(announced, 0), body.size() + size * count);
  if (needed > kMostReplyBytes) return CURL_WRITEFUNC_ERROR;
  body.reserve(needed + kParserPadding);
  body.append(data, size * count);
  return size * count;
}

Transfer::Outcome Transfer::Finish(CURLcode code) {
  long status = 0;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
  reply_.status = static_cast<int>(status);
  reply_.repeated = times_sent_ > 1;
  // A server may refuse a large request and hang up while it is still being sent.
  code_ = status == 413 ? CURLE_OK : code;
  if (code_ == CURLE_ABORTED_BY_CALLBACK) {
    code_ = CURLE_GOT_NOTHING;
    detail_[0] = '\0';
  }
  if (code_ != CURLE_OK) return OutcomeOfFailure(code_, times_sent_ > 0);
  curl_header* header = nullptr;
  reply_.is_elastic =
      curl_easy_header(handle(), "X-Elastic-Product", 0, CURLH_HEADER, -1, &header) == CURLHE_OK;
  reply_.body.reserve(reply_.body.size() + kParserPadding);
  const Outcome outcome = OutcomeOfStatus(reply_.status);
  return outcome == Outcome::kNotApplied && reply_.repeated ? Outcome::kUnknown : outcome;
}

Result<Reply> Transfer::TakeReply(bool is_first_contact) {
  if (code_ == CURLE_WRITE_ERROR) {
    return IoError("a reply is larger than 1 GiB").Remedy("pass a smaller --page-size");
  }
  if (code_ != CURLE_OK) {
    // The detail can quote the proxy's URL, with its password.
    const bool is_plain = detail_[0] == '\0' || cluster_.proxy.contains('@');
    return IoError("no answer from {}: {}", node_,
                   Printable(is_plain ? curl_easy_strerror(code_) : detail_.data()))
        .Remedy(Remedy(is_first_contact));
  }
  if (reply_.status == 401) {
    return reply_.Refusal("logging in")
        .Remedy(fmt::format("check --{0}user and --{0}password, --{0}api-key or --{0}token",
                            cluster_.option_prefix));
  }
  return std::move(reply_);
}

std::string Transfer::Remedy(bool is_first_contact) const {
  const bool uses_tls = node_.starts_with("https");
  switch (code_) {
    case CURLE_PEER_FAILED_VERIFICATION:
      return fmt::format(
          "give the cluster's authority with --{}ca-file, and a host that its certificate names",
          cluster_.option_prefix);
    case CURLE_SSL_CONNECT_ERROR:
      return "if the server does not use TLS, start the URL with es://";
    case CURLE_GOT_NOTHING:
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
      if (!is_first_contact) return "check the cluster and the network";
      if (!uses_tls) return "if the server uses TLS, start the URL with es+https://";
      return fmt::format("if the server wants a certificate, pass --{}client-cert",
                         cluster_.option_prefix);
    case CURLE_OPERATION_TIMEDOUT:
      return "check the cluster, or pass a longer --http-timeout";
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_CONNECT:
      return "check the host and the port, and that the server is running";
    default:
      return "";
  }
}

}  // namespace rowferry::elasticsearch
