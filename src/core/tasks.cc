#include "core/tasks.h"

#include <arrow/util/logging.h>

#include <algorithm>
#include <exception>
#include <new>
#include <system_error>

namespace rowferry {
namespace {

// How deep in the tree of tasks this thread is working. A waiting thread takes on deeper tasks
// only, which bounds its stack and keeps it from starting work that would wait for its own.
thread_local int current_depth = 0;

}  // namespace

struct ThreadPool::Task {
  enum class State : uint8_t { kQueued, kRunning, kDone };

  std::move_only_function<void()> work;
  int depth = 0;
  State state = State::kQueued;
  std::list<std::shared_ptr<Task>>::iterator place_in_queue;
};

ThreadPool::ThreadPool(int threads) : threads_(threads) { ARROW_DCHECK_GE(threads, 1); }

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    ARROW_DCHECK(queued_.empty()) << "a TaskQueue has outlived its pool";
    stopping_ = true;
  }
  work_arrived_.notify_all();
  workers_.clear();
}

std::shared_ptr<ThreadPool::Task> ThreadPool::Submit(std::move_only_function<void()> work) {
  auto task = std::make_shared<Task>(std::move(work), current_depth + 1);
  {
    const std::scoped_lock lock(mutex_);
    task->place_in_queue = queued_.insert(queued_.end(), task);
    // Workers start on demand, so that a small job does not pay for a large machine.
    if (queued_.size() > idle_workers_) StartWorker();
  }
  work_arrived_.notify_one();
  progress_.notify_all();
  return task;
}

bool ThreadPool::IsDone(const Task& task) {
  const std::scoped_lock lock(mutex_);
  return task.state == Task::State::kDone;
}

void ThreadPool::Wait(Task& task) {
  std::unique_lock lock(mutex_);
  if (task.state == Task::State::kQueued) Run(task, lock);
  while (task.state != Task::State::kDone) {
    const auto other = std::ranges::find_if(
        queued_, [](const auto& queued) { return queued->depth > current_depth; });
    if (other == queued_.end()) {
      progress_.wait(lock);
    } else {
      Run(**other, lock);
    }
  }
}

void ThreadPool::Cancel(Task& task) {
  std::unique_lock lock(mutex_);
  if (task.state == Task::State::kQueued) {
    task.state = Task::State::kDone;
    queued_.erase(task.place_in_queue);
  }
  progress_.wait(lock, [&task] { return task.state == Task::State::kDone; });
}

void ThreadPool::StartWorker() try {
  if (can_start_workers_ && std::cmp_less(workers_.size() + 1, threads_)) {
    workers_.emplace_back([this] { Work(); });
  }
} catch (const std::exception&) {
  // The system allows no more threads. Those that wait for a task run it themselves.
  can_start_workers_ = false;
}

void ThreadPool::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    ++idle_workers_;
    work_arrived_.wait(lock, [this] { return stopping_ || !queued_.empty(); });
    --idle_workers_;
    if (stopping_) return;
    Run(*queued_.front(), lock);
  }
}

void ThreadPool::Run(Task& task, std::unique_lock<std::mutex>& lock) {
  ARROW_DCHECK(lock.owns_lock() && task.state == Task::State::kQueued);
  const std::shared_ptr<Task> keep_alive = std::move(*task.place_in_queue);
  queued_.erase(task.place_in_queue);
  task.state = Task::State::kRunning;
  lock.unlock();
  const int outer_depth = std::exchange(current_depth, std::max(task.depth, current_depth + 1));
  // A task throws only if there is no memory left even to describe its failure. It would then never
  // count as done, and those that wait for it would hang.
  [&task]() noexcept { task.work(); }();
  task.work = nullptr;
  current_depth = outer_depth;
  lock.lock();
  task.state = Task::State::kDone;
  progress_.notify_all();
}

Status StatusOfCurrentException() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return Error::From(Status::OutOfMemory(""));
  } catch (const std::system_error& exception) {
    if (exception.code() != std::errc::resource_unavailable_try_again) {
      return DataError("{}", exception.what());
    }
    return IoError("the system refuses to start another thread")
        .Remedy("raise its limit on processes or on memory, or lower --threads");
  } catch (const std::exception& exception) {
    return DataError("{}", exception.what());
  } catch (...) {
    return DataError("a library failed without giving a reason");
  }
}

Status ParallelFor(ThreadPool& pool, size_t count, const std::function<Status(size_t)>& work) {
  // The window keeps all threads busy past one slow item, without creating a task for each of very
  // many items at once.
  const size_t window = static_cast<size_t>(pool.threads()) * 64;
  TaskQueue<Status> tasks(pool);
  for (size_t next = 0; next < count || !tasks.empty();) {
    for (; next < count && tasks.size() < window; ++next) {
      tasks.Push([&work, next] { return work(next); });
    }
    ARROW_RETURN_NOT_OK(tasks.Pop());
  }
  return Status::OK();
}

}  // namespace rowferry
