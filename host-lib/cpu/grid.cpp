#include "cpu/grid.hpp"

#include <algorithm>
#include <utility>

#include "cpu/barriers.hpp"
#include "cpu/memory.hpp"
#include "cpu/reports.hpp"
#include "cpu/requests.hpp"
#include "cpu/sanitizer.hpp"
#include "cpu/shape.hpp"
#include "cpu/warps.hpp"

namespace oxide::cpu {
namespace {

/// The part of each stack that is kept for the executor's own calls, and for libm.
constexpr std::size_t kStackReserve = std::size_t{64} << 10;

/// A loop that keeps finding new values still gives way this often.
constexpr std::uint64_t kPollsPerTurn = 64;
/// Polls that find nothing new: for each live thread before another cluster is let in, and in all before giving up.
constexpr std::uint64_t kIdlePollsToAdmit = 4, kIdlePollsToGiveUp = 1 << 21;
constexpr std::size_t kMaxPolledValues = 1 << 20;

}  // namespace

Grid::Grid(const Image& image, const KernelCode& kernel, const Launch& launch, std::byte* globals)
    : kernel_(kernel),
      launch_(launch),
      globals_(globals),
      block_threads_(volume(launch.block)),
      cluster_blocks_(volume(launch.cluster)),
      cluster_count_(volume(cluster_grid(launch))),
      sanitizer_(image.sanitized ? std::make_unique<Sanitizer>(image, kernel, launch, globals) : nullptr) {}

Grid::~Grid() = default;

void Grid::run() {
  if (kernel_.run_block) {
    Cluster& cluster = allocate_cluster(1);
    Thread& thread = cluster.blocks.front().threads.front();
    thread.fiber.start((*cluster.stacks)[0], run_blocks, &thread);
    ready_.push(thread);
  } else {
    while (admit_cluster() && launch_.cooperative) {
    }
  }

  while (!ready_.empty()) {
    scheduler_.switch_to(ready_.pop().fiber);
    if (error_) std::rethrow_exception(error_);
    if (kernel_.run_block) return;
    retire_clusters();
    for (Cluster& cluster : resident_)
      for (Block& block : cluster.blocks) resolve_active_masks(block);
    if (ready_.empty() && !resident_.empty()) throw stall_report(*this);
    if (ready_.empty()) admit_cluster();
  }
}

void Grid::wait(Thread& thread) {
  Fiber& next = next_fiber();
  if (&next != &thread.fiber) thread.fiber.switch_to(next);
}

void Grid::poll(Thread& thread) {
  if (polled_values_.size() == kMaxPolledValues) polled_values_.clear();
  const std::uint64_t value = thread.operands[1];
  const auto [previous, first] = polled_values_.try_emplace(thread.operands[0], value);
  if (first || std::exchange(previous->second, value) != value) {
    idle_polls_ = 0;
    if (++polls_ % kPollsPerTurn != 0) return;
  } else if (thread.site->mode != Mode::Count && ++idle_polls_ > kIdlePollsToAdmit * live_threads_) {
    resolve_active_masks(*thread.block);
    retire_clusters();
    if (!admit_cluster() && idle_polls_ > kIdlePollsToGiveUp) throw stall_report(*this);
  }
  ready_.push(thread);
  wait(thread);
}

void Grid::run_thread(void* argument) {
  Thread& thread = *static_cast<Thread*>(argument);
  Grid& grid = grid_of(thread);
  grid.kernel_.run_thread(&thread, static_cast<const std::byte*>(grid.launch_.arguments));
  try {
    grid.exit(thread);
  } catch (...) {
    grid.keep_exception();
  }
  thread.fiber.exit_to(grid.error_ ? grid.scheduler_ : grid.next_fiber());
}

void Grid::run_blocks(void* argument) {
  Thread& thread = *static_cast<Thread*>(argument);
  Grid& grid = grid_of(thread);
  Cluster& cluster = *thread.block->cluster;
  for (std::uint64_t id = 0; id < grid.cluster_count_; ++id) {
    grid.place(cluster, id);
    for (Block& block : cluster.blocks)
      grid.kernel_.run_block(&block.threads.front(), static_cast<const std::byte*>(grid.launch_.arguments));
  }
  thread.fiber.exit_to(grid.scheduler_);
}

Cluster& Grid::allocate_cluster(std::uint32_t threads_per_block) {
  const std::size_t shared_bytes = kernel_.static_shared_bytes + launch_.shared_bytes;
  Cluster& cluster = resident_.emplace_back();
  cluster.grid = this;
  cluster.stacks = std::make_unique<Stacks>(cluster_blocks_ * threads_per_block, kernel_.stack_bytes + kStackReserve);
  cluster.shared_stride = (shared_bytes / kMemoryAlignment + 1) * kMemoryAlignment;
  cluster.shared = allocate_aligned(cluster_blocks_ * cluster.shared_stride);
  cluster.blocks.resize(cluster_blocks_);
  for (std::uint32_t rank = 0; rank < cluster_blocks_; ++rank) {
    Block& block = cluster.blocks[rank];
    block.cluster = &cluster;
    block.shared = {cluster.shared.get() + rank * cluster.shared_stride, shared_bytes};
    block.threads.resize(threads_per_block);
    block.warps.resize((threads_per_block + kWarpSize - 1) / kWarpSize);
    for (std::uint32_t id = 0; id < threads_per_block; ++id) {
      Thread& thread = block.threads[id];
      const std::span<std::byte> stack = (*cluster.stacks)[rank * threads_per_block + id];
      static_cast<ThreadState&>(thread) = {.request = serve,
                                           .shared = block.shared.data(),
                                           .dynamic_shared = block.shared.data() + kernel_.static_shared_bytes,
                                           .globals = globals_,
                                           .stack_limit = stack.data() + kStackReserve,
                                           .stack_end = stack.data() + stack.size(),
                                           .thread_index = coordinates(id, launch_.block),
                                           .block_size = launch_.block,
                                           .grid_size = launch_.grid,
                                           .cluster_size = launch_.cluster,
                                           .cluster_rank = rank,
                                           .dynamic_shared_bytes = launch_.shared_bytes};
      thread.block = &block;
      thread.id = id;
    }
  }
  return cluster;
}

void Grid::place(Cluster& cluster, std::uint64_t id) const {
  cluster.id = id;
  const Extents origin = coordinates(id, cluster_grid(launch_));
  for (std::uint32_t rank = 0; rank < cluster_blocks_; ++rank) {
    Block& block = cluster.blocks[rank];
    Extents index = coordinates(rank, launch_.cluster);
    for (int axis = 0; axis < 3; ++axis) index[axis] += origin[axis] * launch_.cluster[axis];
    block.id = linear(index, launch_.grid);
    for (Thread& thread : block.threads) thread.block_index = index;
    std::ranges::fill(block.shared, std::byte{0});
  }
}

bool Grid::admit_cluster() {
  const std::uint32_t threads = cluster_blocks_ * block_threads_;
  const bool full = !launch_.cooperative && (resident_.size() + 1) * threads > kMaxResidentThreads;
  if (admitted_ == cluster_count_ || (full && !resident_.empty())) return false;

  if (spare_.empty()) {
    allocate_cluster(block_threads_);
  } else {
    resident_.splice(resident_.end(), spare_, spare_.begin());
  }
  Cluster& cluster = resident_.back();
  place(cluster, admitted_++);
  cluster.live = threads;
  live_threads_ += threads;
  std::size_t stack = 0;
  for (Block& block : cluster.blocks) {
    block.live = block_threads_;
    block.barriers = {};
    block.mbarriers.clear();
    if (sanitizer_) sanitizer_->start(block);
    for (Thread& thread : block.threads) {
      thread.exited = false;
      thread.site = nullptr;
      block.warps[thread.id / kWarpSize].live |= 1U << thread.lane();
      thread.fiber.start((*cluster.stacks)[stack++], run_thread, &thread);
      wake(thread);
    }
  }
  return true;
}

void Grid::retire_clusters() {
  for (auto next = resident_.begin(); next != resident_.end();) {
    const auto cluster = next++;
    if (cluster->live == 0) spare_.splice(spare_.end(), resident_, cluster);
  }
}

void Grid::exit(Thread& thread) {
  Block& block = *thread.block;
  thread.exited = true;
  --block.live;
  --block.cluster->live;
  --live_threads_;
  idle_polls_ = 0;
  block.warps[thread.id / kWarpSize].live &= ~(1U << thread.lane());
  // A GPU stops waiting for a thread that has exited. The sanitizer does not, and so finds the divergence.
  if (!sanitizer_) {
    excuse_from_warp(thread);
    excuse_from_barriers(thread);
  } else if (block.live == 0) {
    sanitizer_->finish(block);
  }
}

}  // namespace oxide::cpu
