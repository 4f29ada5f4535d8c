#include "cpu/mbarriers.hpp"

#include "cpu/grid.hpp"
#include "cpu/reports.hpp"
#include "cpu/sanitizer.hpp"

namespace oxide::cpu {
namespace {

constexpr std::uint64_t kMaxCount = (1 << 20) - 1;

Block& block_holding(const Thread& thread, const std::byte* address) {
  Block* block = thread.block->cluster->owner(address);
  if (!block) throw report(Fault::Kind::Misuse, thread, "the address is not in shared memory");
  return *block;
}

/// Setting a barrier up and taking it down are plain writes, which must be ordered with its atomic uses.
void check_access(Thread& thread, const std::byte* address, Use use) {
  if (Sanitizer* sanitizer = grid_of(thread).sanitizer())
    sanitizer->check(thread, agent_of(thread), {address, sizeof(std::uint64_t)}, use);
}

Mbarrier& find(Thread& thread, const std::byte* address) {
  auto& mbarriers = block_holding(thread, address).mbarriers;
  const auto found = mbarriers.find(address);
  if (found == mbarriers.end()) throw report(Fault::Kind::Misuse, thread, "the barrier has not been initialised");
  return found->second;
}

void complete_phase_if_due(Mbarrier& barrier, Grid& grid) {
  if (barrier.pending != 0 || barrier.bytes != 0) return;
  ++barrier.phase;
  barrier.pending = barrier.expected;
  barrier.completed = barrier.released;
  for (Thread* thread = barrier.waiting.front(); thread; thread = thread->next)
    thread->knowledge.clock.join(barrier.completed);
  grid.wake(barrier.waiting);
}

}  // namespace

std::byte* map_shared_rank(const Thread& thread, const std::byte* address, std::uint32_t rank) {
  std::vector<Block>& blocks = thread.block->cluster->blocks;
  if (rank >= blocks.size())
    throw report(Fault::Kind::OutOfBounds, thread,
                 "a cluster of " + std::to_string(blocks.size()) + " blocks has no rank " + std::to_string(rank));
  return blocks[rank].shared.data() + (address - block_holding(thread, address).shared.data());
}

void init_mbarrier(Thread& thread) {
  const std::byte* address = pointer_operand(thread, 0);
  const auto count = static_cast<std::uint32_t>(thread.operands[1]);
  if (count == 0 || count > kMaxCount)
    throw report(Fault::Kind::Misuse, thread, "a barrier cannot count " + std::to_string(count) + " arrivals");
  check_access(thread, address, Use::Write);
  Mbarrier& barrier = block_holding(thread, address).mbarriers[address];
  if (!barrier.waiting.empty()) throw report(Fault::Kind::Misuse, thread, "threads still wait for the barrier");
  barrier = {.expected = count, .pending = count};
}

void invalidate_mbarrier(Thread& thread) {
  const std::byte* address = pointer_operand(thread, 0);
  check_access(thread, address, Use::Write);
  if (!find(thread, address).waiting.empty())
    throw report(Fault::Kind::Misuse, thread, "threads still wait for the barrier");
  block_holding(thread, address).mbarriers.erase(address);
}

void arrive_at_mbarrier(Thread& thread) {
  Grid& grid = grid_of(thread);
  const Request request = thread.site->request;
  const std::byte* address = pointer_operand(thread, 0);
  if (request == Request::MbarrierArriveRemote) address = map_shared_rank(thread, address, thread.operands[1]);
  Mbarrier& barrier = find(thread, address);
  check_access(thread, address, Use::AtomicWrite);
  if (barrier.pending == 0)
    throw report(Fault::Kind::Misuse, thread, "the barrier's phase has all its arrivals already");

  if (request == Request::MbarrierArriveExpectTx) barrier.bytes += static_cast<std::int64_t>(thread.operands[1]);
  if (grid.sanitizer()) grid.sanitizer()->order().release(thread, barrier.released);
  thread.result = barrier.phase;
  --barrier.pending;
  complete_phase_if_due(barrier, grid);
}

void wait_for_mbarrier(Thread& thread) {
  const std::byte* address = pointer_operand(thread, 0);
  Mbarrier& barrier = find(thread, address);
  check_access(thread, address, Use::AtomicRead);
  // A token is the number of its phase, and the hardware tells phases apart only by their parity.
  if ((barrier.phase ^ thread.operands[1]) & 1) return thread.knowledge.clock.join(barrier.completed);
  barrier.waiting.push(thread);
  grid_of(thread).wait(thread);
}

void complete_transfer(Thread& thread, const std::byte* address, std::uint32_t bytes) {
  Grid& grid = grid_of(thread);
  Mbarrier& barrier = find(thread, address);
  if (Sanitizer* sanitizer = grid.sanitizer()) {
    const Agent agent = agent_of(block_holding(thread, address), address);
    sanitizer->check(thread, agent, {address, sizeof(std::uint64_t)}, Use::AtomicWrite);
    sanitizer->order().release(agent, barrier.released);
  }
  barrier.bytes -= bytes;
  complete_phase_if_due(barrier, grid);
}

}  // namespace oxide::cpu
