#include "cpu/clock.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>
#include <vector>

namespace oxide::cpu {

/// A leaf has no `bit`. A branch holds the keys that agree with `key` above `bit`, split by that bit.
struct Clock::Node {
  std::uint64_t key;
  std::uint64_t bit;
  Time time;
  Tree zero, one;
};

Time Clock::of(std::uint64_t agent) const {
  return std::max(find(root_, agent), deferred_ ? find(resolve(*deferred_), agent) : 0);
}

Time Clock::find(const Tree& tree, std::uint64_t agent) {
  const Node* node = tree.get();
  if (!node) return 0;
  while (node->bit) node = (agent & node->bit ? node->one : node->zero).get();
  return node->key == agent ? node->time : 0;
}

void Clock::learn(std::uint64_t agent, Time time) {
  root_ = merge(root_, std::make_shared<const Node>(Node{agent, 0, time, nullptr, nullptr}));
}

void Clock::join(const Clock& other) {
  if (other.root_ != root_ && other.root_ != absorbed_) {
    root_ = other.absorbed_ == root_ ? other.root_ : merge(root_, other.root_);
    absorbed_ = other.root_;
  }
  if (!other.deferred_ || other.deferred_ == deferred_) return;
  History* history = other.deferred_->history;
  deferred_ =
      deferred_ ? &history->emplace_back(DeferredJoin{nullptr, deferred_, other.deferred_, history}) : other.deferred_;
}

void Clock::join_later(const Clock& other, History& history) {
  if (!other.root_) return join(other);
  deferred_ = &history.emplace_back(DeferredJoin{other.root_, deferred_, other.deferred_, &history});
}

const Clock::Tree& Clock::resolve(DeferredJoin& join) {
  if (!join.left && !join.right) return join.tree;
  std::vector<const DeferredJoin*> pending{&join};
  std::unordered_set<const DeferredJoin*> seen{nullptr};
  Tree total;
  while (!pending.empty()) {
    const DeferredJoin* part = pending.back();
    pending.pop_back();
    total = merge(total, part->tree);
    for (const DeferredJoin* earlier : {part->left, part->right})
      if (seen.insert(earlier).second) pending.push_back(earlier);
  }
  join = {std::move(total), nullptr, nullptr, join.history};
  return join.tree;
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
