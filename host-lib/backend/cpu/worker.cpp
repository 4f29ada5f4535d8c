#include "backend/cpu/worker.hpp"

#include <oxide/host/error.hpp>

namespace oxide::detail {
namespace {

constexpr std::size_t kMostWaitingJobs = 1024;

}  // namespace

void Failure::set(std::string message) {
  const std::scoped_lock lock(mutex_);
  if (is_set_) return;
  message_ = std::move(message);
  is_set_ = true;
}

void Failure::check() const {
  if (is_set_) throw DeviceError(message_);
}

Worker::~Worker() {
  if (!thread_.joinable()) return;
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  has_work_.notify_one();
  thread_.join();
}

void Worker::push(std::function<void()> job) {
  {
    std::unique_lock lock(mutex_);
    if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
    has_room_.wait(lock, [this] { return jobs_.size() < kMostWaitingJobs; });
    jobs_.push_back(std::move(job));
  }
  has_work_.notify_one();
}

void Worker::run() {
  while (true) {
    std::deque<std::function<void()>> batch;
    {
      std::unique_lock lock(mutex_);
      has_work_.wait(lock, [this] { return stopping_ || !jobs_.empty(); });
      if (jobs_.empty()) return;
      batch.swap(jobs_);
    }
    has_room_.notify_all();
    for (; !batch.empty(); batch.pop_front()) batch.front()();
  }
}

}  // namespace oxide::detail
