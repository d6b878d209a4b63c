#pragma once

#include <memory>
#include <optional>
#include <span>

#include "connectors/elasticsearch/client/endpoint.h"
#include "connectors/elasticsearch/client/exchange.h"

namespace rowferry::elasticsearch {

/// A request that was handed to a Client.
struct Call;

/// Sends requests to a cluster from one background thread, over reused connections. It spreads them
/// over the nodes, and repeats those that failed for a passing reason. Any thread may use it.
class Client {
 public:
  /// `most_in_flight` holds for all users together. Both references must outlive the client.
  Client(const Cluster& cluster, const Context& context, size_t most_in_flight);
  /// Drops requests that have no reply yet.
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  std::shared_ptr<Call> Send(std::shared_ptr<const Request> request, double delay_seconds = 0);
  std::shared_ptr<Call> Send(Request request);
  [[nodiscard]] bool IsDone(const Call& call) const;
  /// Waits until one of `calls` is done, or the run is cancelled.
  Status AwaitAny(std::span<const Call* const> calls) const;
  /// Gives the last reply, whatever its status. Call it once.
  Result<Reply> Await(Call& call) const;
  Result<Reply> Fetch(Request request) { return Await(*Send(std::move(request))); }

  /// For cleaning up: makes no further attempt, and waits a few seconds at most for the one under
  /// way, even if the run is cancelled.
  std::optional<Reply> Settle(Call& call);
  /// Drops those of `calls` that are not under way, and waits a few seconds at most for the others.
  void Withdraw(std::span<Call* const> calls);
  /// Sends and settles a request. True if it succeeded.
  bool CleanUp(Request request);

  [[nodiscard]] const Context& context() const { return context_; }

 private:
  class Loop;

  const Context& context_;
  std::unique_ptr<Loop> loop_;
};

/// How long to wait after `failures` failed attempts: it grows to 15 seconds, with jitter.
double BackOffSeconds(int64_t failures);

}  // namespace rowferry::elasticsearch
