#include "cpu/order.hpp"

#include <algorithm>
#include <utility>

namespace oxide::cpu {
namespace {

// The agents of a block: its threads, their queues, all of its threads as one, and its barriers.
constexpr unsigned kSlotBits = 16;
constexpr Agent kSlotMask = (1 << kSlotBits) - 1;
constexpr Agent kThreadSlots = 1024;
constexpr Agent kWholeBlockSlot = kThreadSlots * (1 + kQueueCount);
constexpr Agent kFirstBarrierSlot = kWholeBlockSlot + 1;

Agent whole(const Block& block) { return block.id << kSlotBits | kWholeBlockSlot; }

/// A thread's whole block. Any other agent stands alone.
Agent group_of(Agent agent) {
  return (agent & kSlotMask) < kThreadSlots ? (agent & ~kSlotMask) | kWholeBlockSlot : agent;
}

/// How many scopes, from the block's, the request reaches.
std::size_t scopes_of(const Thread& thread) { return static_cast<std::size_t>(thread.site->scope); }

}  // namespace

Agent agent_of(const Thread& thread) { return thread.block->id << kSlotBits | thread.id; }

Agent agent_of(const Thread& thread, Queue queue) { return agent_of(thread) + kThreadSlots * (1 + queue); }

Agent agent_of(const Block& block, const std::byte* mbarrier) {
  return (block.id << kSlotBits) + kFirstBarrierSlot + (mbarrier - block.shared.data()) / sizeof(std::uint64_t);
}

bool plainly_knows(const Clock& clock, Agent agent, Time time) {
  return clock.at_least(group_of(agent)) >= time || clock.at_least(agent) >= time;
}

bool knows(const Clock& clock, Agent agent, Time time) {
  return plainly_knows(clock, agent, time) || clock.of(group_of(agent)) >= time || clock.of(agent) >= time;
}

bool knows_of(const Clock& clock, const Block& block) {
  return knows(clock, whole(block), 1) ||
         std::ranges::any_of(block.threads, [&](const Thread& thread) { return clock.of(agent_of(thread)) != 0; });
}

void Order::release(const Thread& thread, Clock& into) {
  into.join(thread.knowledge.clock);
  release(agent_of(thread), into);
}

void Order::release(const Block& block, Clock& into) {
  Clock known;
  for (const Thread& thread : block.threads) known.join(thread.knowledge.clock);
  into.join(known);
  release(whole(block), into);
}

void Order::release(Agent agent, Clock& into) { into.learn(agent, now_++); }

void Order::synchronize(Thread& thread) {
  Knowledge& knowledge = thread.knowledge;
  const Site& site = *thread.site;
  const std::uintptr_t address = thread.operands[0];
  const std::array<std::uint64_t, 3> domains{thread.block->id, thread.block->cluster->id, 0};

  if (site.mode == Mode::Write) {
    published_.erase(published_.lower_bound({address, 0, 0}), published_.lower_bound({address + 1, 0, 0}));
  } else {
    for (std::size_t scope = 0; scope < scopes_of(thread); ++scope)
      if (const auto found = published_.find({address, scope, domains[scope]}); found != published_.end())
        (site.ordering & kAcquire ? knowledge.clock : knowledge.observed[scope]).join_later(found->second, history_);
  }
  if (!thread.operands[1]) return;

  Clock released;
  if (site.ordering & kRelease) release(thread, released);
  for (std::size_t scope = 0; scope < scopes_of(thread); ++scope) {
    const Clock& news = site.ordering & kRelease ? released : knowledge.fenced[scope];
    const bool repeats_block = scope == 1 && thread.block->cluster->blocks.size() == 1;
    if (!news.empty() && !repeats_block) published_[{address, scope, domains[scope]}].join_later(news, history_);
  }
}

void Order::fence(Thread& thread) {
  Knowledge& knowledge = thread.knowledge;
  if (thread.site->ordering & kAcquire)
    for (std::size_t scope = 0; scope < scopes_of(thread); ++scope)
      knowledge.clock.join(std::exchange(knowledge.observed[scope], {}));
  if (thread.site->ordering & kRelease) {
    Clock released;
    release(thread, released);
    std::fill_n(knowledge.fenced.begin(), scopes_of(thread), released);
  }
}

void Order::commit(Thread& thread, std::uint64_t queue) {
  if (queue < kQueueCount) thread.knowledge.groups[queue].push_back(now_++);
}

void Order::wait(Thread& thread, std::uint64_t queue, std::uint64_t pending) {
  if (queue >= kQueueCount) return;
  std::vector<Time>& groups = thread.knowledge.groups[queue];
  if (groups.size() <= pending) return;
  const auto first_pending = groups.end() - static_cast<std::ptrdiff_t>(pending);
  thread.knowledge.clock.learn(agent_of(thread, static_cast<Queue>(queue)), first_pending[-1]);
  groups.erase(groups.begin(), first_pending);
}

void Order::forget(std::span<const std::byte> memory) {
  const auto start = reinterpret_cast<std::uintptr_t>(memory.data());
  published_.erase(published_.lower_bound({start, 0, 0}), published_.lower_bound({start + memory.size(), 0, 0}));
}

}  // namespace oxide::cpu
