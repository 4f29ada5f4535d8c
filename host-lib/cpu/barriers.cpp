#include "cpu/barriers.hpp"

#include "cpu/grid.hpp"
#include "cpu/reports.hpp"
#include "cpu/sanitizer.hpp"
#include "cpu/shape.hpp"

namespace oxide::cpu {
namespace {

void arrive(Barrier& barrier, Thread& thread) {
  ++barrier.arrived;
  barrier.waiting.push(thread);
}

void open(Barrier& barrier, Grid& grid) {
  // Each thread that waits has put all that it knew into the barrier.
  if (!barrier.released.empty()) {
    for (Thread* thread = barrier.waiting.front(); thread; thread = thread->next)
      thread->knowledge.clock = barrier.released;
    barrier.released = {};
  }
  grid.wake(barrier.waiting);
  barrier.arrived = barrier.votes = 0;
}

void open_if_whole(Block& block) {
  Grid& grid = *block.cluster->grid;
  Barrier& barrier = block.barriers[0];
  Sanitizer* sanitizer = grid.sanitizer();
  if (barrier.arrived != (sanitizer ? block.threads.size() : block.live) || barrier.waiting.empty()) return;

  if (const Mode vote = barrier.waiting.front()->site->mode; vote != Mode::None) {
    const std::uint32_t result = vote == Mode::All   ? barrier.votes == barrier.arrived
                                 : vote == Mode::Any ? barrier.votes != 0
                                                     : barrier.votes;
    for (Thread& thread : block.threads) thread.result = result;
  }
  if (sanitizer) sanitizer->order().release(block, barrier.released);
  open(barrier, grid);
}

std::size_t thread_count(const Cluster& cluster) { return cluster.blocks.size() * cluster.blocks[0].threads.size(); }

void open_if_whole(Cluster& cluster) {
  Sanitizer* sanitizer = cluster.grid->sanitizer();
  if (cluster.barrier.arrived != (sanitizer ? thread_count(cluster) : cluster.live)) return;
  if (sanitizer)
    for (Block& block : cluster.blocks) sanitizer->order().release(block, cluster.barrier.released);
  open(cluster.barrier, *cluster.grid);
}

/// The threads must meet at one place in the program.
void check_same_site(const Barrier& barrier, const Thread& thread) {
  const Thread* first = barrier.waiting.front();
  if (first && first->site != thread.site) throw divergence_report(*first, &thread);
}

}  // namespace

void sync_block(Thread& thread) {
  Grid& grid = grid_of(thread);
  Barrier& barrier = thread.block->barriers[0];
  if (grid.sanitizer()) check_same_site(barrier, thread);
  if (thread.site->mode != Mode::None) barrier.votes += thread.operands[0] != 0;
  arrive(barrier, thread);
  open_if_whole(*thread.block);
  grid.wait(thread);
}

void arrive_at_named_barrier(Thread& thread) {
  Grid& grid = grid_of(thread);
  Block& block = *thread.block;
  const std::uint64_t id = thread.operands[0], threads = thread.operands[1];
  if (id >= block.barriers.size())
    throw report(Fault::Kind::Misuse, thread, "there is no named barrier " + std::to_string(id));
  if (threads == 0 || threads % kWarpSize != 0)
    throw report(Fault::Kind::Misuse, thread,
                 "a named barrier counts whole warps, not " + std::to_string(threads) + " threads");

  Barrier& barrier = block.barriers[id];
  const bool waits = thread.site->request == Request::NamedBarrierSync;
  if (waits) barrier.waiting.push(thread);
  // The last thread of a block also stands for the lanes that its warp lacks.
  barrier.arrived += thread.id + 1 == block.threads.size() ? kWarpSize - thread.lane() : 1;
  if (grid.sanitizer()) grid.sanitizer()->order().release(thread, barrier.released);
  if (barrier.arrived >= threads) open(barrier, grid);
  if (waits) grid.wait(thread);
}

void sync_cluster(Thread& thread) {
  Cluster& cluster = *thread.block->cluster;
  if (cluster.grid->sanitizer()) check_same_site(cluster.barrier, thread);
  arrive(cluster.barrier, thread);
  open_if_whole(cluster);
  cluster.grid->wait(thread);
}

void sync_grid(Thread& thread) {
  Grid& grid = grid_of(thread);
  if (!grid.launch().cooperative)
    throw report(Fault::Kind::Misuse, thread, "a grid barrier needs a cooperative launch");
  if (grid.sanitizer()) check_same_site(grid.barrier(), thread);
  arrive(grid.barrier(), thread);
  if (grid.barrier().arrived == volume(grid.launch().grid) * thread.block->threads.size()) {
    if (grid.sanitizer())
      for (Cluster& cluster : grid.resident())
        for (Block& block : cluster.blocks) grid.sanitizer()->order().release(block, grid.barrier().released);
    open(grid.barrier(), grid);
  }
  grid.wait(thread);
}

std::span<Thread> converging_group(const Thread& thread) {
  const std::span<Thread> threads = thread.block->threads;
  const std::size_t size = thread.operands[0] ? thread.operands[0] : threads.size();
  const std::span<Thread> rest = threads.subspan(thread.id / size * size);
  return rest.first(std::min(size, rest.size()));
}

void converge(Thread& thread) {
  const std::span<Thread> group = converging_group(thread);
  if (group.size() < thread.operands[0]) throw divergence_report(thread, nullptr);
  Barrier& barrier = thread.block->groups[{group.size(), group.front().id}];
  check_same_site(barrier, thread);
  arrive(barrier, thread);
  if (barrier.arrived == group.size()) open(barrier, grid_of(thread));
  grid_of(thread).wait(thread);
}

void excuse_from_barriers(Thread& thread) {
  open_if_whole(*thread.block);
  open_if_whole(*thread.block->cluster);
}

}  // namespace oxide::cpu
