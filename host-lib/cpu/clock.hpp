// What a thread knows to have happened.
#pragma once

#include <cstdint>
#include <deque>
#include <memory>

namespace oxide::cpu {

/// Counts the synchronising steps of a launch, from 1.
using Time = std::uint32_t;

/// A vector clock: for each agent, the time up to which its accesses are known to be over.
///
/// It is an immutable radix tree, because a launch has too many threads for arrays: copying costs nothing, and
/// joining costs only as much as the two clocks differ. Atomics pass on clocks that differ everywhere and that are
/// seldom asked anything, so their joins are only noted, and worked out when an answer depends on them.
class Clock {
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  struct DeferredJoin {
    Tree tree;
    DeferredJoin *left, *right;
    std::deque<DeferredJoin>* history;
  };

 public:
  /// Holds deferred joins, for as long as any clock with one is in use.
  using History = std::deque<DeferredJoin>;

  /// 0 if nothing is known.
  Time of(std::uint64_t agent) const;
  /// The same without the deferred joins, which is quick.
  Time at_least(std::uint64_t agent) const { return find(root_, agent); }

  void learn(std::uint64_t agent, Time time);
  void join(const Clock& other);
  void join_later(const Clock& other, History& history);

  /// Whether they are copies of one clock.
  bool same_as(const Clock& other) const { return root_ == other.root_ && deferred_ == other.deferred_; }
  bool empty() const { return same_as({}); }

 private:
  static Time find(const Tree& tree, std::uint64_t agent);
  static Tree merge(const Tree& a, const Tree& b);
  static const Tree& resolve(DeferredJoin& join);

  Tree root_;
  /// The tree last joined in. The threads at a barrier mostly bring one clock, and this spares all but one a merge.
  Tree absorbed_;
  DeferredJoin* deferred_ = nullptr;
};

}  // namespace oxide::cpu
