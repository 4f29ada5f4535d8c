// The state behind a Context.
#pragma once

#include <array>
#include <atomic>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "runtime/address_book.hpp"
#include "runtime/staging.hpp"
#include "runtime/timeline.hpp"

namespace oxide::detail {

class SourceKernels;

class Runtime {
 public:
  explicit Runtime(std::unique_ptr<Backend> backend);
  /// Waits for the work that still uses anything of this context.
  ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// One lock covers finding the hazards of some work and queueing it, and is not held while the host waits. It is
  /// recursive because a buffer may be dropped, and foreign code may call the library, under it.
  using Lock = std::unique_lock<std::recursive_mutex>;
  [[nodiscard]] Lock lock() { return Lock(mutex_); }
  [[nodiscard]] Lock lock(std::defer_lock_t) { return {mutex_, std::defer_lock}; }

  Backend& backend() { return *backend_; }
  bool is_gpu() const { return backend_->info().ordinal >= 0; }
  Staging& staging() { return staging_; }

  // These need the lock.
  AddressBook& addresses() { return addresses_; }
  SourceKernels& source_kernels() { return *source_kernels_; }
  /// One of the library's own timelines: an idle one, or else each in turn.
  const std::shared_ptr<Timeline>& lane();
  /// Drops `object` once the work is over.
  void retire(std::vector<Ticket> work, std::shared_ptr<void> object);
  /// Frees device memory once the work is over.
  void retire(std::vector<Ticket> work, Range memory);

  // These take it.
  std::shared_ptr<Timeline> default_timeline();
  std::shared_ptr<Timeline> make_timeline(std::unique_ptr<Queue> queue, bool is_borrowed);
  void wait(std::span<const Ticket> work);
  void sync(Timeline& timeline);

  /// Drops the oldest retired objects whose work is over.
  void collect() noexcept;
  /// Waits for all of them, to make room.
  void collect_all() noexcept;

 private:
  struct Retired {
    std::vector<Ticket> work;
    std::shared_ptr<void> object;
  };

  void drop_finished(bool looks_past_unfinished) noexcept;

  std::recursive_mutex mutex_;
  std::unique_ptr<Backend> backend_;
  /// Frees the device memory that no work uses.
  std::unique_ptr<Queue> housekeeping_;
  std::shared_ptr<std::atomic<int>> timeline_count_ = std::make_shared<std::atomic<int>>();
  std::shared_ptr<Timeline> default_timeline_;
  std::array<std::shared_ptr<Timeline>, 8> lanes_;
  std::size_t next_lane_ = 0;

  AddressBook addresses_;
  Staging staging_{*this};
  std::unique_ptr<SourceKernels> source_kernels_;
  std::list<Retired> retired_;
};

}  // namespace oxide::detail
