#include "connectors/elasticsearch/client/client.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

#include "connectors/elasticsearch/client/transfer.h"

namespace rowferry::elasticsearch {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr auto kCancellationInterval = 50ms;
constexpr auto kSettleTime = 3s;
constexpr auto kNodeRest = 5s;
constexpr auto kLongestPoll = 1000ms;

Clock::time_point After(double seconds) {
  return Clock::now() +
         std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

}  // namespace

struct Call {
  std::shared_ptr<const Request> request;
  Clock::time_point not_before;
  int64_t failures = 0;
  bool maybe_applied = false;
  bool is_last_attempt = false;
  bool done = false;
  Result<Reply> result = Reply();
};

class Client::Loop {
 public:
  Loop(const Cluster& cluster, size_t most_in_flight)
      : cluster_(cluster),
        most_in_flight_(most_in_flight),
        resting_until_(cluster.nodes.size()),
        multi_(curl_multi_init(), curl_multi_cleanup) {
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS,
                      static_cast<long>(most_in_flight * cluster.nodes.size()));
    thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
  }

  ~Loop() {
    thread_.request_stop();
    curl_multi_wakeup(multi_.get());
    thread_.join();
    for (const Attempt& attempt : running_) {
      curl_multi_remove_handle(multi_.get(), attempt.transfer->handle());
    }
  }

  void Add(std::shared_ptr<Call> call) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(call));
    curl_multi_wakeup(multi_.get());
  }

  /// A call that is waiting to be repeated ends at once.
  void StopRepeating(Call& call) {
    const std::scoped_lock lock(mutex_);
    call.is_last_attempt = true;
    if (call.not_before > Clock::now()) Dequeue(call);
  }

  void Withdraw(std::span<Call* const> calls) {
    std::unique_lock lock(mutex_);
    for (Call* const call : calls) {
      call->is_last_attempt = true;
      Dequeue(*call);
    }
    finished_.wait_for(lock, kSettleTime,
                       [calls] { return std::ranges::all_of(calls, &Call::done); });
  }

  bool AwaitAny(std::span<const Call* const> calls, Clock::duration patience) {
    const auto any_done = [calls] { return std::ranges::any_of(calls, &Call::done); };
    std::unique_lock lock(mutex_);
    return any_done() || (patience > 0s && finished_.wait_for(lock, patience, any_done));
  }

 private:
  struct Attempt {
    std::shared_ptr<Call> call;
    size_t node;
    std::unique_ptr<Transfer> transfer;
  };

  void Dequeue(Call& call) {
    if (std::erase_if(waiting_, [&](const auto& each) { return each.get() == &call; }) > 0) {
      call.done = true;
    }
  }

  void Run(const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      const std::chrono::milliseconds idle = StartDueCalls();
      int left = 0;
      curl_multi_perform(multi_.get(), &left);
      bool any_finished = false;
      while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &left)) {
        Finish(message->easy_handle, message->data.result);
        any_finished = true;
      }
      if (any_finished) continue;
      curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(idle.count()), nullptr);
    }
  }

  /// Returns the time until the next one is due.
  std::chrono::milliseconds StartDueCalls() {
    const std::scoped_lock lock(mutex_);
    const Clock::time_point now = Clock::now();
    Clock::duration idle = kLongestPoll;
    for (auto call = waiting_.begin();
         call != waiting_.end() && running_.size() < most_in_flight_;) {
      if ((*call)->not_before > now) {
        idle = std::min(idle, (*call++)->not_before - now);
        continue;
      }
      const size_t node = NextNode(now);
      auto transfer = std::make_unique<Transfer>(cluster_, cluster_.nodes[node], *(*call)->request);
      curl_multi_add_handle(multi_.get(), transfer->handle());
      running_.push_back({std::move(*call), node, std::move(transfer)});
      call = waiting_.erase(call);
    }
    return std::chrono::ceil<std::chrono::milliseconds>(idle);
  }

  /// In turn, passing over nodes that failed lately unless all did.
  size_t NextNode(Clock::time_point now) {
    const size_t count = resting_until_.size();
    for (size_t step = 0; step < count && resting_until_[turn_ % count] > now; ++step) ++turn_;
    return turn_++ % count;
  }

  void Finish(CURL* handle, CURLcode code) {
    const auto found = std::ranges::find(
        running_, handle, [](const Attempt& attempt) { return attempt.transfer->handle(); });
    const Attempt attempt = std::move(*found);
    running_.erase(found);
    curl_multi_remove_handle(multi_.get(), handle);
    const Transfer::Outcome outcome = attempt.transfer->Finish(code);

    const std::scoped_lock lock(mutex_);
    Call& call = *attempt.call;
    call.result = attempt.transfer->TakeReply(!ever_answered_);
    if (call.result.ok()) {
      ever_answered_ = true;
      call.result->repeated |= call.maybe_applied;
    }
    call.maybe_applied |= outcome == Transfer::Outcome::kUnknown;
    if (outcome != Transfer::Outcome::kAnswered)
      resting_until_[attempt.node] = Clock::now() + kNodeRest;
    if (!ScheduleRepeat(attempt.call, outcome)) {
      call.done = true;
      finished_.notify_all();
    }
  }

  bool ScheduleRepeat(const std::shared_ptr<Call>& call, Transfer::Outcome outcome) {
    const bool is_safe = outcome == Transfer::Outcome::kNotApplied ||
                         (outcome == Transfer::Outcome::kUnknown && call->request->repeatable);
    if (!is_safe || call->is_last_attempt) return false;
    // Each node gets its turn before any waiting. A cluster that never answered gets no more than
    // that, since its address is probably wrong.
    const int64_t waits = ++call->failures - std::ssize(cluster_.nodes) + 1;
    if (waits > (ever_answered_ ? cluster_.retries : 0)) return false;
    call->not_before = After(waits > 0 ? BackOffSeconds(waits) : 0);
    waiting_.push_back(call);
    return true;
  }

  const Cluster& cluster_;
  const size_t most_in_flight_;

  std::mutex mutex_;  ///< Guards `waiting_` and every call.
  std::condition_variable finished_;
  std::list<std::shared_ptr<Call>> waiting_;

  std::vector<Clock::time_point> resting_until_;
  size_t turn_ = 0;
  bool ever_answered_ = false;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_;
  std::vector<Attempt> running_;
  std::jthread thread_;
};

Client::Client(const Cluster& cluster, const Context& context, size_t most_in_flight)
    : context_(context) {
  [[maybe_unused]] static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  loop_ = std::make_unique<Loop>(cluster, most_in_flight);
}

Client::~Client() = default;

std::shared_ptr<Call> Client::Send(std::shared_ptr<const Request> request, double delay_seconds) {
  auto call = std::make_shared<Call>(std::move(request), After(delay_seconds));
  loop_->Add(call);
  return call;
}

std::shared_ptr<Call> Client::Send(Request request) {
  return Send(std::make_shared<const Request>(std::move(request)));
}

bool Client::IsDone(const Call& call) const { return loop_->AwaitAny(std::array{&call}, 0s); }

Status Client::AwaitAny(std::span<const Call* const> calls) const {
  while (!loop_->AwaitAny(calls, kCancellationInterval)) {
    ARROW_RETURN_NOT_OK(context_.CheckCancelled());
  }
  return Status::OK();
}

Result<Reply> Client::Await(Call& call) const {
  ARROW_RETURN_NOT_OK(AwaitAny(std::array<const Call*, 1>{&call}));
  return std::move(call.result);
}

std::optional<Reply> Client::Settle(Call& call) {
  loop_->StopRepeating(call);
  if (!loop_->AwaitAny(std::array<const Call*, 1>{&call}, kSettleTime) || !call.result.ok()) {
    return std::nullopt;
  }
  return std::move(*call.result);
}

void Client::Withdraw(std::span<Call* const> calls) { loop_->Withdraw(calls); }

bool Client::CleanUp(Request request) {
  const std::optional<Reply> reply = Settle(*Send(std::move(request)));
  return reply && reply->ok();
}

double BackOffSeconds(int64_t failures) {
  thread_local std::minstd_rand random(std::random_device{}());
  const double longest =
      std::min(15.0, std::ldexp(0.05, static_cast<int>(std::min<int64_t>(failures, 20))));
  return std::uniform_real_distribution(0.75 * longest, longest)(random);
}

}  // namespace rowferry::elasticsearch
