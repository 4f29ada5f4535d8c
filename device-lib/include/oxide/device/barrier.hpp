// Barriers that split arriving from waiting, with their life cycle in their type.
#pragma once

#include <oxide/device/mbarrier.hpp>
#include <oxide/device/shared.hpp>

namespace oxide {
namespace detail {
struct BarrierAccess;
}

inline namespace barrier {

/// The storage of one barrier: `static SharedArray<Barrier, 1> storage;`.
class Barrier {
 public:
  Barrier() = default;
  Barrier(const Barrier&) = delete;
  Barrier& operator=(const Barrier&) = delete;

 private:
  [[maybe_unused]] std::uint64_t state_;
};

// States.
struct Uninit {};
struct Ready {};
struct Invalidated {};

template <class State>
class ManagedBarrier;

/// Names the phase in which a thread arrived.
class BarrierToken {
 public:
  OXIDE_INLINE BarrierToken([[oxide::consumes]] BarrierToken&& other) noexcept : phase_(other.phase_) {}

 private:
  template <class State>
  friend class ManagedBarrier;
  OXIDE_INLINE explicit BarrierToken(std::uint64_t phase) : phase_(phase) {}

  std::uint64_t phase_;
};

template <class State>
class [[oxide::target("sm_90")]] ManagedBarrier {
  static constexpr bool kUninit = __is_same(State, Uninit);
  static constexpr bool kReady = __is_same(State, Ready);
  /// Both the count of arrivals and the count of bytes have 20 bits.
  static constexpr std::uint32_t kCountLimit = 1U << 20;

 public:
  OXIDE_INLINE ManagedBarrier([[oxide::consumes]] ManagedBarrier&& other) noexcept : storage_(other.storage_) {}

  template <std::size_t Align>
  OXIDE_INLINE static ManagedBarrier from_static([[oxide::claims]] SharedArray<Barrier, 1, Align>& storage)
    requires kUninit
  {
    return ManagedBarrier(&storage[0]);
  }

  /// Each phase will end after `count` arrivals. The whole block calls it, and it is a block barrier.
  [[oxide::consumes]] OXIDE_INLINE ManagedBarrier<Ready> init(std::uint32_t count) const
    requires kUninit
  {
    primitive::check(count != 0 && count < kCountLimit);
    if (primitive::flat_thread_index() == 0) primitive::mbarrier_init(storage_, count);
    thread::sync_threads();
    return ManagedBarrier<Ready>(storage_);
  }

  OXIDE_INLINE BarrierToken arrive() const
    requires kReady
  {
    return BarrierToken(primitive::mbarrier_arrive(storage_));
  }

  /// Arrives, and holds the phase open until TMA loads have delivered so many more bytes.
  OXIDE_INLINE BarrierToken arrive_expect_tx(std::uint32_t bytes) const
    requires kReady
  {
    primitive::check_bounds(bytes, kCountLimit);
    return BarrierToken(primitive::mbarrier_arrive_expect_tx(storage_, bytes));
  }

  OXIDE_INLINE void wait([[oxide::consumes]] const BarrierToken& token) const
    requires kReady
  {
    primitive::mbarrier_wait(storage_, token.phase_);
  }

  /// Waits for the end of the latest phase with this parity.
  OXIDE_INLINE void wait_parity(std::uint32_t parity) const
    requires kReady
  {
    primitive::mbarrier_wait_parity(storage_, parity & 1);
  }

  /// Frees the storage for another `from_static`. The whole block calls it, and it is a block barrier.
  [[oxide::consumes]] OXIDE_INLINE ManagedBarrier<Invalidated> inval() const
    requires kReady
  {
    thread::sync_threads();
    if (primitive::flat_thread_index() == 0) primitive::mbarrier_inval(storage_);
    return ManagedBarrier<Invalidated>(storage_);
  }

 private:
  template <class OtherState>
  friend class ManagedBarrier;
  friend detail::BarrierAccess;
  OXIDE_INLINE explicit ManagedBarrier(Barrier* storage) : storage_(storage) {}

  Barrier* storage_;
};

template <class State>
using TmaBarrierHandle = ManagedBarrier<State>;

/// One of the block's 15 numbered barriers, for `Threads` threads in whole warps.
template <std::uint32_t Id, std::uint32_t Threads>
struct NamedBarrier {
  static_assert(Id >= 1 && Id <= 15, "number a named barrier from 1 to 15: sync_threads has 0");
  static_assert(Threads != 0 && Threads % 32 == 0 && Threads <= 1024, "give a named barrier from 1 to 32 whole warps");

  OXIDE_INLINE static void sync() { asm volatile("barrier.sync %0, %1;" : : "n"(Id), "n"(Threads) : "memory"); }
  /// Counts this thread without waiting.
  OXIDE_INLINE static void arrive() { asm volatile("barrier.arrive %0, %1;" : : "n"(Id), "n"(Threads) : "memory"); }
};

/// Suspends this thread for up to twice as long, and a millisecond at most.
OXIDE_INLINE void nanosleep(std::uint32_t nanoseconds) { asm volatile("nanosleep.u32 %0;" : : "r"(nanoseconds)); }

}  // namespace barrier

struct detail::BarrierAccess {
  OXIDE_INLINE static Barrier* storage(const ManagedBarrier<Ready>& barrier) { return barrier.storage_; }
};

}  // namespace oxide
