#include "cpu/shadow.hpp"

#include <algorithm>
#include <bit>

#include "cpu/shape.hpp"

namespace oxide::cpu {
namespace {

constexpr std::size_t kLongList = 32;
constexpr std::array kUses{Use::Write, Use::Read, Use::AtomicWrite, Use::AtomicRead};

constexpr std::size_t index_of(Use use) { return static_cast<std::size_t>(use); }

bool is_plainly_over(const Access& earlier, const Thread& thread) {
  return earlier.agent == agent_of(thread) || plainly_knows(thread.knowledge.clock, earlier.agent, earlier.time);
}

}  // namespace

template <class Visitor>
void Shadow::each_word(std::span<const std::byte> memory, Visitor visit) {
  const auto end = reinterpret_cast<std::uintptr_t>(memory.data() + memory.size());
  for (auto address = reinterpret_cast<std::uintptr_t>(memory.data()); address < end;) {
    const std::size_t skipped = address % kWordBytes, count = std::min(kWordBytes - skipped, end - address);
    const auto bytes = static_cast<std::uint8_t>(((1 << count) - 1) << skipped);
    if (!visit(word_at(address / kWordBytes), bytes, reinterpret_cast<const std::byte*>(address - skipped))) return;
    address += count;
  }
}

Shadow::Word& Shadow::word_at(std::uintptr_t word) {
  if (!page_ || page_->first != word / kPageWords) page_ = &*pages_.try_emplace(word / kPageWords).first;
  return page_->second[word % kPageWords];
}

std::optional<Conflict> Shadow::record(const Access& access, const Thread& thread, std::span<const std::byte> memory) {
  std::optional<Conflict> conflict;
  each_word(memory, [&](Word& word, std::uint8_t bytes, const std::byte* address) {
    if (is_atomic(access.use)) {
      word.narrow_scope |= access.site->scope != Scope::Device;
      for (const Use use : {Use::AtomicWrite, Use::AtomicRead})
        if (const Link first = word.lists[index_of(use)])
          word.several_blocks |= records_[first].access.block != access.block;
    }
    for (const Use use : kUses) {
      if (!is_write(use) && !is_write(access.use)) continue;
      if (is_atomic(use) && is_atomic(access.use) && !(word.narrow_scope && word.several_blocks)) continue;
      if (const Record* record = find_conflict(word.lists[index_of(use)], access, thread, bytes)) {
        conflict = {record->access, address + std::countr_zero<unsigned>(record->bytes & bytes)};
        return false;
      }
    }
    for (const Use use : kUses)
      if (use == access.use || access.use == Use::Write)
        drop_superseded(word.lists[index_of(use)], access, thread, bytes);
    push(word.lists[index_of(access.use)], access, bytes);
    if (is_write(access.use)) word.written |= bytes;
    return true;
  });
  return conflict;
}

const Shadow::Record* Shadow::find_conflict(Link first, const Access& access, const Thread& thread,
                                            std::uint8_t bytes) {
  const Clock& clock = thread.knowledge.clock;
  std::size_t length = 0;
  bool all_known = true;
  for (Link link = first; link; link = records_[link].next) {
    const Record& record = records_[link];
    if (++length == kLongList)
      if (const auto settled = settled_.find(first); settled != settled_.end() && settled->second.same_as(clock))
        return nullptr;
    const Access& earlier = record.access;
    if (plainly_knows(clock, earlier.agent, earlier.time)) continue;
    if (!(record.bytes & bytes) || earlier.agent == agent_of(thread) || are_mutually_atomic(earlier, access)) {
      all_known = false;
    } else if (!knows(clock, earlier.agent, earlier.time)) {
      return &record;
    }
  }
  if (length >= kLongList && all_known) settled_[first] = clock;
  return nullptr;
}

bool Shadow::are_mutually_atomic(const Access& a, const Access& b) const {
  if (!is_atomic(a.use) || !is_atomic(b.use)) return false;
  const Scope scope = std::min(a.site->scope, b.site->scope);
  return scope == Scope::Device || a.block == b.block ||
         (scope == Scope::Cluster && cluster_of(a.block, launch_) == cluster_of(b.block, launch_));
}

/// A plain write has just been checked against all of these. Looking only at the front keeps an access cheap.
void Shadow::drop_superseded(Link& first, const Access& access, const Thread& thread, std::uint8_t bytes) {
  Link* link = &first;
  for (std::size_t kept = 0; *link && kept < kWordBytes;) {
    Record& record = records_[*link];
    const Access& earlier = record.access;
    const bool same_reach =
        !is_atomic(access.use) || (earlier.site->scope == access.site->scope &&
                                   (access.site->scope == Scope::Device || earlier.block == access.block));
    if (record.bytes & ~bytes) {
      link = &record.next;
      ++kept;
    } else if (same_reach && (access.use == Use::Write || is_plainly_over(earlier, thread))) {
      pop(*link);
    } else {
      return;
    }
  }
}

void Shadow::push(Link& first, const Access& access, std::uint8_t bytes) {
  if (!free_) {
    free_ = static_cast<Link>(records_.size());
    records_.emplace_back();
  }
  const Link link = free_;
  free_ = records_[link].next;
  records_[link] = {access, first, bytes};
  first = link;
}

void Shadow::pop(Link& first) {
  const Link link = first;
  if (!settled_.empty()) settled_.erase(link);
  first = records_[link].next;
  records_[link].next = free_;
  free_ = link;
}

std::size_t Shadow::count_written(std::span<const std::byte> memory) {
  std::size_t count = 0;
  each_word(memory, [&](const Word& word, std::uint8_t bytes, const std::byte*) {
    count += std::popcount<unsigned>(word.written & bytes);
    return true;
  });
  return count;
}

void Shadow::forget(std::span<const std::byte> memory) {
  each_word(memory, [&](Word& word, std::uint8_t, const std::byte*) {
    for (Link& first : word.lists)
      while (first) pop(first);
    word = {};
    return true;
  });
}

}  // namespace oxide::cpu
