// A stream on the CPU: a thread that runs jobs in order.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace oxide::detail {

/// The first trap in a context. As on a GPU, no later work runs, and every later wait throws it.
class Failure {
 public:
  void set(std::string message);
  bool is_set() const { return is_set_; }
  void check() const;

 private:
  std::mutex mutex_;
  std::string message_;
  std::atomic<bool> is_set_ = false;
};

class Worker {
 public:
  Worker() = default;
  /// Finishes the jobs.
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Blocks while many jobs are waiting, so that a fast caller cannot fill the memory. A job must not throw.
  void push(std::function<void()> job);

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_room_;
  std::deque<std::function<void()>> jobs_;
  bool stopping_ = false;
  /// Started by the first job.
  std::thread thread_;
};

}  // namespace oxide::detail
