// The accesses to each byte that a later access could still race with.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <unordered_map>

#include "cpu/executor.hpp"
#include "cpu/order.hpp"

namespace oxide::cpu {

enum class Use : std::uint8_t { Write, Read, AtomicWrite, AtomicRead };

inline bool is_write(Use use) { return use == Use::Write || use == Use::AtomicWrite; }
inline bool is_atomic(Use use) { return use == Use::AtomicWrite || use == Use::AtomicRead; }

struct Access {
  Agent agent;
  const Site* site;
  /// The thread that made it, or that started the copy.
  std::uint64_t block;
  Time time;
  std::uint16_t thread;
  Use use;
};

struct Conflict {
  Access earlier;
  const std::byte* address;
};

/// It is exact: an access is dropped only for a later one that races with everything that it would have raced with.
class Shadow {
 public:
  explicit Shadow(const Launch& launch) : launch_(launch), records_(1) {}

  /// Records an access that the thread makes or starts, unless it races with an earlier one.
  std::optional<Conflict> record(const Access& access, const Thread& thread, std::span<const std::byte> memory);

  /// How many of these bytes have been written.
  std::size_t count_written(std::span<const std::byte> memory);

  /// Forgets every word that holds one of these bytes.
  void forget(std::span<const std::byte> memory);

 private:
  static constexpr std::size_t kWordBytes = 4, kPageWords = 1024;

  /// A position in `records_`; 0 ends a list.
  using Link = std::uint32_t;

  struct Record {
    Access access;
    Link next;
    /// A mask of the word's bytes.
    std::uint8_t bytes;
  };

  struct Word {
    /// A list for each `Use`, newest first.
    std::array<Link, 4> lists;
    std::uint8_t written;
    /// Only atomics of several blocks, some with a scope below the device's, can race with each other.
    bool several_blocks, narrow_scope;
  };

  template <class Visitor>
  void each_word(std::span<const std::byte> memory, Visitor visit);
  Word& word_at(std::uintptr_t word);
  const Record* find_conflict(Link first, const Access& access, const Thread& thread, std::uint8_t bytes);
  bool are_mutually_atomic(const Access& a, const Access& b) const;
  void drop_superseded(Link& first, const Access& access, const Thread& thread, std::uint8_t bytes);
  void push(Link& first, const Access& access, std::uint8_t bytes);
  void pop(Link& first);

  const Launch& launch_;
  std::unordered_map<std::uintptr_t, std::array<Word, kPageWords>> pages_;
  /// The one that was used last.
  decltype(pages_)::pointer page_ = nullptr;
  std::deque<Record> records_;
  Link free_ = 0;
  /// For a long list, a clock that knows all of it to be over.
  /// This spares every reader of a much-updated counter a walk through all of its updates.
  std::unordered_map<Link, Clock> settled_;
};

}  // namespace oxide::cpu
