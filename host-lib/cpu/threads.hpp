// The threads, blocks and clusters that are resident, and what they wait on.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "cpu/clock.hpp"
#include "cpu/fiber.hpp"
#include "manifest/cpu_image.hpp"

namespace oxide::cpu {

class Grid;
struct Block;
struct Cluster;

inline constexpr std::uint32_t kWarpSize = 32;

/// The sanitizer's view of a thread. The arrays have an entry for each scope, from `Scope::Block`.
struct Knowledge {
  Clock clock;
  /// What its last fence lets a relaxed write publish.
  std::array<Clock, 3> fenced;
  /// What its relaxed reads have seen, and its next fence will learn.
  std::array<Clock, 3> observed;
  /// When it closed each group of asynchronous accesses that it has not waited for.
  std::array<std::vector<Time>, kQueueCount> groups;
};

struct Thread : ThreadState {
  Block* block = nullptr;
  /// Within its block.
  std::uint32_t id = 0;
  bool exited = false;
  /// Its latest request, which is the one that it waits in while another thread runs.
  const Site* site = nullptr;
  const std::uint64_t* operands = nullptr;
  std::uint64_t result = 0;
  Thread* next = nullptr;
  Fiber fiber;
  Knowledge knowledge;

  std::uint32_t lane() const { return id % kWarpSize; }
};

/// First in, first out. A thread is in one queue at most.
class ThreadQueue {
 public:
  bool empty() const { return !first_; }
  Thread* front() const { return first_; }

  void push(Thread& thread) {
    thread.next = nullptr;
    (first_ ? last_->next : first_) = &thread;
    last_ = &thread;
  }

  Thread& pop() {
    Thread& thread = *first_;
    first_ = thread.next;
    return thread;
  }

  /// Empties the other queue.
  void splice(ThreadQueue& other) {
    if (other.empty()) return;
    (first_ ? last_->next : first_) = other.first_;
    last_ = other.last_;
    other.first_ = nullptr;
  }

 private:
  Thread* first_ = nullptr;
  Thread* last_ = nullptr;
};

struct Barrier {
  ThreadQueue waiting;
  std::uint32_t arrived = 0;
  /// How many arrived with a true predicate.
  std::uint32_t votes = 0;
  Clock released;
};

struct Mbarrier {
  std::uint32_t expected = 0, pending = 0;
  /// Negative while copies have landed that no thread has announced yet.
  std::int64_t bytes = 0;
  std::uint64_t phase = 0;
  ThreadQueue waiting;
  Clock released, completed;
};

/// Masks of lanes.
struct Warp {
  std::uint32_t live = 0, waiting = 0;
};

/// The latest access to a block's shared memory by one thread of another block.
struct Visit {
  const Site* site;
  Time time;
};

struct Block {
  Cluster* cluster = nullptr;
  /// Within the grid, counting along x first.
  std::uint64_t id = 0;
  std::span<std::byte> shared;
  std::vector<Thread> threads;
  std::uint32_t live = 0;
  std::vector<Warp> warps;
  /// `sync_threads` uses the first.
  std::array<Barrier, 16> barriers;
  /// By the size of the group, and its first thread.
  std::map<std::pair<std::uint32_t, std::uint32_t>, Barrier> groups;
  std::map<const std::byte*, Mbarrier> mbarriers;
  std::map<const Thread*, Visit> visits;

  std::span<Thread> lanes(std::uint32_t warp) {
    const std::span<Thread> rest = std::span(threads).subspan(warp * kWarpSize);
    return rest.first(std::min<std::size_t>(rest.size(), kWarpSize));
  }
};

/// Its memory serves one cluster of the grid after another.
struct Cluster {
  Grid* grid = nullptr;
  std::uint64_t id = 0;
  std::unique_ptr<Stacks> stacks;
  std::shared_ptr<std::byte> shared;
  std::size_t shared_stride = 0;
  std::vector<Block> blocks;
  std::uint32_t live = 0;
  Barrier barrier;

  /// The block in whose share of the cluster's memory the address lies, or null.
  Block* owner(const std::byte* address) {
    const auto offset = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(shared.get());
    return offset < shared_stride * blocks.size() ? &blocks[offset / shared_stride] : nullptr;
  }
};

inline Grid& grid_of(const Thread& thread) { return *thread.block->cluster->grid; }

template <class T = std::byte>
T* pointer_operand(const Thread& thread, std::size_t index) {
  return reinterpret_cast<T*>(thread.operands[index]);
}

}  // namespace oxide::cpu
