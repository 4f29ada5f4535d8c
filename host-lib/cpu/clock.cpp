#include "cpu/clock.hpp"

#include <bit>

namespace oxide::cpu {

/// A leaf has no `bit`. A branch holds the keys that agree with `key` above `bit`, split by that bit.
struct Clock::Node {
  std::uint64_t key;
  std::uint64_t bit;
  Time time;
  Tree zero, one;
};

Time Clock::of(std::uint64_t agent) const {
  const Node* node = root_.get();
  if (!node) return 0;
  while (node->bit) node = (agent & node->bit ? node->one : node->zero).get();
  return node->key == agent ? node->time : 0;
}

void Clock::learn(std::uint64_t agent, Time time) {
  root_ = merge(root_, std::make_shared<const Node>(Node{agent, 0, time, nullptr, nullptr}));
}

void Clock::join(const Clock& other) {
  if (root_ != other.root_) root_ = merge(root_, other.root_);
}

/// Gives back one of its arguments wherever it can, so that later merges find shared subtrees.
Clock::Tree Clock::merge(const Tree& a, const Tree& b) {
  if (!b || a == b) return a;
  if (!a) return b;
  if (a->bit < b->bit) return merge(b, a);

  const std::uint64_t difference = std::bit_floor(a->key ^ b->key);
  if (difference > a->bit) {
    const bool a_is_one = a->key & difference;
    return std::make_shared<const Node>(Node{a->key, difference, 0, a_is_one ? b : a, a_is_one ? a : b});
  }
  if (!a->bit) return a->time >= b->time ? a : b;

  Tree zero = a->zero, one = a->one;
  if (a->bit == b->bit) {
    zero = merge(zero, b->zero);
    one = merge(one, b->one);
    if (zero == b->zero && one == b->one) return b;
  } else {
    Tree& half = b->key & a->bit ? one : zero;
    half = merge(half, b);
  }
  if (zero == a->zero && one == a->one) return a;
  return std::make_shared<const Node>(Node{a->key, a->bit, 0, std::move(zero), std::move(one)});
}

}  // namespace oxide::cpu
