#include "storage/webhdfs/name_nodes.h"

#include <nlohmann/json.hpp>

#include "core/pacer.h"
#include "core/text.h"
#include "core/values/spelling.h"
#include "storage/webhdfs/addresses.h"

namespace rowferry::webhdfs {
namespace {

constexpr int kUnauthorized = 401;
constexpr double kFirstWaitSeconds = 0.25;
constexpr double kLongestWaitSeconds = 15;
/// A cancelled run still has to learn how a rename ended, and to delete its hidden files.
constexpr int64_t kGraceSeconds = 2;

bool MayPass(const HttpReply& reply) {
  if (reply.status < 400) return false;
  if (reply.status >= 502 && reply.status <= 504) return true;
  const Refusal refusal = Refusal::Of(reply);
  return refusal.name == "StandbyException" || refusal.name == "RetriableException" ||
         refusal.name == "ObserverRetryOnActiveException" ||
         refusal.message.contains("StandbyException");
}

}  // namespace

Refusal Refusal::Of(const HttpReply& reply) try {
  const nlohmann::json exception = nlohmann::json::parse(reply.body).at("RemoteException");
  const nlohmann::json message = exception.value("message", nlohmann::json());
  return {reply.status, exception.at("exception").get<std::string>(),
          message.is_string() ? message.get<std::string>() : ""};
} catch (const nlohmann::json::exception&) {
  return {.status = reply.status};
}

Error Refusal::ToError() const {
  if (status == kUnauthorized && name.empty()) {
    return IoError("HDFS does not accept the login")
        .Remedy("run kinit, or pass --principal and --keytab");
  }
  if (name.empty()) {
    return IoError("the server's answer, with status {}, is not one of WebHDFS", status)
        .Remedy("check that this is the port of the name node's web server, usually 9870");
  }
  // A stack trace may follow the first line.
  return IoError("HDFS refused: {} ({})", Printable(message.substr(0, message.find('\n'))),
                 Printable(name))
      .Remedy(name == "AccessControlException"
                  ? "check the permissions; without Kerberos, HADOOP_USER_NAME sets the user"
                  : "");
}

Status NameNodes::Start() {
  const Options& options = context_.options();
  ARROW_ASSIGN_OR_RAISE(const auto keys, hadoop::Configuration::Load(options, hadoop::kHadoopSite));
  ARROW_ASSIGN_OR_RAISE(nodes_, FindNameNodes(url_, keys));
  ARROW_ASSIGN_OR_RAISE(
      attempts_, keys.Integer("dfs.http.client.failover.max.attempts", nodes_.size() > 1 ? 15 : 3));
  ARROW_ASSIGN_OR_RAISE(const int64_t silent_ms,
                        keys.Integer("dfs.client.socket-timeout", 120'000));
  silent_seconds_ = silent_ms > 0 ? std::clamp<int64_t>(silent_ms / 1000, 1, INT32_MAX) : INT32_MAX;
  uses_kerberos_ = ToLower(keys.Text("hadoop.http.authentication.type")) == "kerberos";
  user_ = hadoop::UserName();
  service_ = keys.Text("dfs.web.authentication.kerberos.principal", "*");
  if (service_ == "*") service_ = "HTTP/_HOST";
  return Status::OK();
}

Result<HttpReply> NameNodes::Ask(const char* method, const std::string& path,
                                 std::string_view operation) {
  std::call_once(once_, [this] { started_ = Start(); });
  ARROW_RETURN_NOT_OK(started_);
  const std::string target = fmt::format("/webhdfs/v1{}?op={}", EscapedPath(path), operation);
  const int64_t attempts = std::max(is_down_ ? 0 : attempts_, std::ssize(nodes_));
  double wait = kFirstWaitSeconds;
  for (int64_t attempt = 1, node = static_cast<int64_t>(active_);; ++attempt) {
    const bool had_ticket = uses_kerberos_;
    Result<HttpReply> reply = AskNode(nodes_[node], method, target);
    if (!had_ticket && reply.ok() && reply->status == kUnauthorized) {
      uses_kerberos_ = true;
      // No other node would mend a failure to log in.
      ARROW_ASSIGN_OR_RAISE(reply, AskNode(nodes_[node], method, target));
    }
    if (reply.ok() && !MayPass(*reply)) {
      active_ = node;
      is_down_ = false;
      return reply;
    }
    if (attempt >= attempts) {
      is_down_ = true;
      return reply;
    }
    node = (node + 1) % std::ssize(nodes_);
    if (attempt % std::ssize(nodes_) != 0) continue;
    ARROW_RETURN_NOT_OK(Pause(context_, wait));
    wait = std::min(2 * wait, kLongestWaitSeconds);
  }
}

Result<HttpReply> NameNodes::AskNode(const std::string& node, const char* method,
                                     const std::string& target) {
  HttpRequest request{.method = method,
                      .url = node + target,
                      .cancellable = &context_,
                      .grace_seconds = kGraceSeconds,
                      .silent_seconds = silent_seconds_};
  if (uses_kerberos_) {
    ARROW_RETURN_NOT_OK(Authorize(request));
  } else {
    request.url += "&user.name=" + EscapedPath(user_);
  }
  return HttpCall(std::move(request)).Finish();
}

Result<HttpRequest> NameNodes::Follow(const char* method, const std::string& location) {
  if (nodes_.front().starts_with("https") && !location.starts_with("https://")) {
    return IoError("the name node leads to {}, which does not use TLS", ServerOf(location));
  }
  HttpRequest request{.method = method,
                      .url = location,
                      .cancellable = &context_,
                      .silent_seconds = silent_seconds_};
  // A data node takes the token in its URL. A gateway such as HttpFS leads back to itself.
  if (uses_kerberos_ && ServerOf(location) == ServerOf(nodes_[active_])) {
    ARROW_RETURN_NOT_OK(Authorize(request));
  }
  return request;
}

Status NameNodes::Authorize(HttpRequest& request) {
  const std::scoped_lock lock(mutex_);
  if (!login_) {
    ARROW_ASSIGN_OR_RAISE(login_, KerberosLogin::Make(context_.options()));
  }
  std::string service = service_;
  if (const size_t host = service.find("_HOST"); host != std::string::npos) {
    service.replace(host, std::string_view("_HOST").size(), ToLower(HostOf(ServerOf(request.url))));
  }
  // Hadoop's own client sends the bare Kerberos token too, and has no use for the later steps.
  ARROW_ASSIGN_OR_RAISE(const auto client, login_->StartSasl(service, 0));
  ARROW_ASSIGN_OR_RAISE(const std::optional<std::string> token, client->Step(""));
  AppendBase64(token.value_or(""), request.headers.emplace_back("Authorization: Negotiate "));
  return Status::OK();
}

}  // namespace rowferry::webhdfs
