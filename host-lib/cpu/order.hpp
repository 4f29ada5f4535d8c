// The happens-before relation of a launch.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>

#include "cpu/clock.hpp"
#include "cpu/threads.hpp"

namespace oxide::cpu {

/// Whatever makes accesses: a thread, one of its queues of asynchronous copies, or the copies that complete on one
/// barrier. The upper bits are those of a block's id.
using Agent = std::uint64_t;

Agent agent_of(const Thread& thread);
Agent agent_of(const Thread& thread, Queue queue);
Agent agent_of(const Block& block, const std::byte* mbarrier);

/// Whether the clock knows that what the agent did at this time is over.
bool knows(const Clock& clock, Agent agent, Time time);
/// The same, but quick, and sometimes false where only atomics have brought the knowledge.
bool plainly_knows(const Clock& clock, Agent agent, Time time);

/// Whether the clock knows of anything that a thread of this block has done.
bool knows_of(const Clock& clock, const Block& block);

class Order {
 public:
  Time now() const { return now_; }

  // Each adds to a clock: all that a thread, or a whole block, has done and knows; or all that an agent has done.
  void release(const Thread& thread, Clock& into);
  void release(const Block& block, Clock& into);
  void release(Agent agent, Clock& into);

  // Each serves the thread's request of the same name.
  void synchronize(Thread& thread);
  void fence(Thread& thread);
  void commit(Thread& thread, std::uint64_t queue);
  void wait(Thread& thread, std::uint64_t queue, std::uint64_t pending);

  /// Drops what was published in this memory, which is about to be used again.
  void forget(std::span<const std::byte> memory);

 private:
  /// An address, a scope counted from `Scope::Block`, and which block or cluster that is.
  using Channel = std::tuple<std::uintptr_t, std::size_t, std::uint64_t>;

  Time now_ = 1;
  Clock::History history_;
  std::map<Channel, Clock> published_;
};

}  // namespace oxide::cpu
