#include "cpu/reports.hpp"

#include <algorithm>
#include <optional>

#include "cpu/barriers.hpp"
#include "cpu/grid.hpp"
#include "cpu/shape.hpp"
#include "cpu/warps.hpp"

namespace oxide::cpu {
namespace {

std::string describe_index(std::uint64_t position, const Extents& extents) {
  if (extents[1] == 1 && extents[2] == 1) return std::to_string(position);
  const Extents index = coordinates(position, extents);
  return "(" + std::to_string(index[0]) + ", " + std::to_string(index[1]) + ", " + std::to_string(index[2]) + ")";
}

bool is_warp_operation(Request request) { return request >= Request::WarpSync && request <= Request::WarpReduce; }

const char* activity(Request request) {
  switch (request) {
    case Request::Poll:
      return "spins on memory";
    case Request::BlockBarrier:
      return "waits at a block barrier";
    case Request::NamedBarrierSync:
      return "waits at a named barrier";
    case Request::ClusterSync:
      return "waits at a cluster barrier";
    case Request::GridSync:
      return "waits at a grid barrier";
    case Request::MbarrierWait:
    case Request::MbarrierWaitParity:
      return "waits for a barrier's phase";
    case Request::Converged:
      return "waits in a collective operation";
    default:
      return "waits in a warp operation";
  }
}

std::string describe_state(const Thread& thread) {
  if (thread.exited) return describe(thread) + " has exited";
  if (!thread.site) return describe(thread) + " has not started";
  return describe(thread) + " " + activity(thread.site->request) + " at " + describe(*thread.site);
}

std::vector<const Thread*> resident_threads(Grid& grid) {
  std::vector<const Thread*> threads;
  for (const Cluster& cluster : grid.resident())
    for (const Block& block : cluster.blocks)
      for (const Thread& thread : block.threads) threads.push_back(&thread);
  return threads;
}

/// Whether `other` must make the request that `thread` waits in.
bool is_partner(const Thread& thread, const Thread& other) {
  const Request request = thread.site->request;
  if (request == Request::GridSync) return true;
  if (request == Request::ClusterSync) return other.block->cluster == thread.block->cluster;
  if (other.block != thread.block) return false;
  if (request == Request::Converged) {
    const std::span<Thread> group = converging_group(thread);
    return other.id >= group.front().id && other.id <= group.back().id;
  }
  if (is_warp_operation(request))
    return other.id / kWarpSize == thread.id / kWarpSize && (thread.operands[0] >> other.lane() & 1);
  return request == Request::BlockBarrier;
}

bool is_collective(Request request) {
  return is_warp_operation(request) || request == Request::BlockBarrier || request == Request::ClusterSync ||
         request == Request::GridSync || request == Request::Converged;
}

/// A partner that waits on memory or on a barrier's phase may merely be held up, so it shows no divergence.
bool has_gone_elsewhere(const Thread& thread, const Thread& partner) {
  if (partner.exited) return true;
  if (!partner.site || !is_collective(partner.site->request)) return false;
  return is_warp_operation(thread.site->request) ? !in_same_warp_operation(thread, partner)
                                                 : partner.site->request != thread.site->request;
}

std::optional<Fault> find_divergence(Grid& grid, const std::vector<const Thread*>& threads) {
  for (const Thread* thread : threads) {
    if (thread->exited || !thread->site || !is_collective(thread->site->request)) continue;

    // One thread speaks for all that wait at the same barrier.
    const Request request = thread->site->request;
    const bool follows = thread->id > 0 && !thread[-1].exited && thread[-1].site == thread->site;
    if (follows && !is_warp_operation(request) && request != Request::Converged) continue;
    for (const Thread* other : threads)
      if (is_partner(*thread, *other) && has_gone_elsewhere(*thread, *other)) return divergence_report(*thread, other);
    if (request == Request::GridSync && threads.size() < volume(grid.launch().grid) * volume(grid.launch().block))
      return Fault{Fault::Kind::Divergence,
                   "divergence: " + describe_state(*thread) + ", which a whole block has exited without reaching",
                   thread->site->line};
  }
  return std::nullopt;
}

Fault deadlock_report(const std::vector<const Thread*>& threads) {
  std::vector<std::pair<const Thread*, std::size_t>> groups;
  for (const Thread* thread : threads) {
    if (thread->exited || !thread->site) continue;
    const auto group = std::ranges::find(groups, thread->site, [](const auto& entry) { return entry.first->site; });
    if (group == groups.end()) {
      groups.emplace_back(thread, 0);
    } else {
      ++group->second;
    }
  }
  std::string message = "deadlock: no thread can go on";
  for (const auto& [first, others] : groups)
    message += "\n  " + describe_state(*first) + (others ? ", with " + std::to_string(others) + " more" : "");
  return {Fault::Kind::Deadlock, message, groups.front().first->site->line};
}

}  // namespace

std::string describe(const Site& site) {
  return std::string(site.file) + ":" + std::to_string(site.line) + ":" + std::to_string(site.column);
}

std::string describe_thread(std::uint64_t block, std::uint32_t thread, const Launch& launch) {
  return "thread " + describe_index(thread, launch.block) + " of block " + describe_index(block, launch.grid);
}

std::string describe(const Thread& thread) {
  return describe_thread(thread.block->id, linear(thread.thread_index, thread.block_size), grid_of(thread).launch());
}

Fault report(Fault::Kind kind, const Thread& thread, const std::string& cause) {
  return {kind, cause + ", in " + describe(thread) + " at " + describe(*thread.site), thread.site->line};
}

Fault divergence_report(const Thread& waiting, const Thread* absent) {
  const std::string other = absent ? describe_state(*absent) : "the block lacks some of the threads that it needs";
  return {Fault::Kind::Divergence, "divergence: " + describe_state(waiting) + ", but " + other, waiting.site->line};
}

Fault stall_report(Grid& grid) {
  const std::vector<const Thread*> threads = resident_threads(grid);
  if (grid.sanitizer())
    if (std::optional<Fault> fault = find_divergence(grid, threads)) return *fault;
  return deadlock_report(threads);
}

}  // namespace oxide::cpu
