// One launch: which threads are resident, and which of them runs next.
#pragma once

#include <exception>
#include <list>
#include <memory>
#include <unordered_map>

#include "cpu/executor.hpp"
#include "cpu/threads.hpp"

namespace oxide::cpu {

class Sanitizer;

/// Runs clusters one after another, and their threads in turn, each until it waits. The order never varies.
/// More clusters join in only for a cooperative launch, or while the resident ones spin on memory.
class Grid {
 public:
  Grid(const Image& image, const KernelCode& kernel, const Launch& launch, std::byte* globals);
  ~Grid();

  /// Throws the `Fault` that ends the launch, if one does.
  void run();

  /// Suspends the running thread, until another passes it to `wake`.
  void wait(Thread& thread);
  void wake(Thread& thread) {
    ready_.push(thread);
    idle_polls_ = 0;
  }
  void wake(ThreadQueue& threads) {
    ready_.splice(threads);
    idle_polls_ = 0;
  }

  /// Serves `Request::Poll`.
  void poll(Thread& thread);

  /// Keeps the exception being handled, for `run` to throw after `abandon`.
  void keep_exception() { error_ = std::current_exception(); }
  [[noreturn]] void abandon(Thread& thread) { thread.fiber.exit_to(scheduler_); }

  const Launch& launch() const { return launch_; }
  /// Null unless the image is sanitized.
  Sanitizer* sanitizer() const { return sanitizer_.get(); }
  std::list<Cluster>& resident() { return resident_; }
  Barrier& barrier() { return barrier_; }

 private:
  static void run_thread(void* thread);
  static void run_blocks(void* thread);

  Cluster& allocate_cluster(std::uint32_t threads_per_block);
  void place(Cluster& cluster, std::uint64_t id) const;
  bool admit_cluster();
  void retire_clusters();
  void exit(Thread& thread);
  Fiber& next_fiber() { return ready_.empty() ? scheduler_ : ready_.pop().fiber; }

  const KernelCode& kernel_;
  const Launch& launch_;
  std::byte* globals_;
  std::uint32_t block_threads_, cluster_blocks_;
  std::uint64_t cluster_count_, admitted_ = 0, live_threads_ = 0;
  std::unique_ptr<Sanitizer> sanitizer_;

  Fiber scheduler_;
  ThreadQueue ready_;
  std::list<Cluster> resident_, spare_;
  Barrier barrier_;
  std::exception_ptr error_;

  std::unordered_map<std::uint64_t, std::uint64_t> polled_values_;
  std::uint64_t polls_ = 0, idle_polls_ = 0;
};

}  // namespace oxide::cpu
