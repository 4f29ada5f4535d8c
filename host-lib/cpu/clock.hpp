// What a thread knows to have happened.
#pragma once

#include <cstdint>
#include <memory>

namespace oxide::cpu {

/// Counts the synchronising steps of a launch, from 1.
using Time = std::uint32_t;

/// A vector clock: for each agent, the time up to which its accesses are known to be over.
///
/// It is an immutable radix tree, because a launch has too many threads for arrays: copying costs nothing, and
/// joining costs only as much as the two clocks differ.
class Clock {
 public:
  /// 0 if nothing is known.
  Time of(std::uint64_t agent) const;

  void learn(std::uint64_t agent, Time time);
  void join(const Clock& other);

  /// Whether they are copies of one clock.
  bool same_as(const Clock& other) const { return root_ == other.root_; }

 private:
  struct Node;
  using Tree = std::shared_ptr<const Node>;

  static Tree merge(const Tree& a, const Tree& b);

  Tree root_;
};

}  // namespace oxide::cpu
