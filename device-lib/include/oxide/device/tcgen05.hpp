// Blackwell's matrix product, whose results lie in tensor memory: 128 rows of up to 512 floats.
#pragma once

#include <oxide/device/completion.hpp>
#include <oxide/device/matrix_descriptor.hpp>
#include <oxide/device/warp.hpp>

namespace oxide {
namespace detail {

/// Stands for tensor memory in the proof, and takes no room. A multiply reads all of it and a load writes the
/// thread's own byte, so the two conflict with each other and neither with itself.
OXIDE_INLINE SharedArray<char, 1024>& tensor_memory_model() {
  static SharedArray<char, 1024> model;
  return model;
}

OXIDE_INLINE void tensor_fence_before_sync() {
  [[oxide::unsafe("it only orders")]] { asm volatile("tcgen05.fence::before_thread_sync;" : : : "memory"); }
}
OXIDE_INLINE void tensor_fence_after_sync() {
  [[oxide::unsafe("it only orders")]] { asm volatile("tcgen05.fence::after_thread_sync;" : : : "memory"); }
}
OXIDE_INLINE void tensor_sync_threads() {
  tensor_fence_before_sync();
  thread::sync_threads();
  tensor_fence_after_sync();
}

}  // namespace detail

inline namespace tcgen05 {

// States.
struct TmemUninit {};
struct TmemReady {};

template <class State, std::uint32_t Columns>
class TmemGuard;

template <std::uint32_t Columns>
class [[oxide::target("sm_100a or sm_103a or sm_110a")]] [[oxide::must_consume]] TmemGuard<TmemReady, Columns> {
 public:
  OXIDE_INLINE TmemGuard([[oxide::consumes]] TmemGuard&& other) noexcept : address_(other.address_) {}

  OXIDE_INLINE std::uint32_t address() const { return address_; }

  /// Starts adding `a * transpose(b)` to the first `Count` columns, or overwrites them unless `accumulate`.
  /// The whole block calls it, and the tiles are read until `commit`.
  template <class T, std::uint32_t Count>
  OXIDE_INLINE void mma(SmemDescriptor<T, 128> a, SmemDescriptor<T, Count> b, bool accumulate = true) const {
    static_assert(Count % 16 == 0 && Count <= 256 && Count <= Columns,
                  "multiply into 16, 32, ... or 256 of the allocated columns");
    constexpr std::uint32_t kFormat = __is_same(T, bf16) ? 1 : 0;
    constexpr std::uint32_t kFloatResult = 1U << 4;
    constexpr std::uint32_t kInstruction =
        kFloatResult | kFormat << 7 | kFormat << 10 | Count / 8 << 17 | 128 / 16 << 24;
    constexpr std::uint64_t kDescriptorVersion = std::uint64_t{1} << 46;

    primitive::converged(primitive::kWholeBlock);
    if (primitive::flat_thread_index() != 0) return;
    auto& model = detail::tensor_memory_model();
    primitive::async_reads(primitive::kTensorMemoryQueue, &model, sizeof(model));
    const std::uint64_t a_bits = a.begin_read(primitive::kTensorMemoryQueue) | kDescriptorVersion;
    const std::uint64_t b_bits = b.begin_read(primitive::kTensorMemoryQueue) | kDescriptorVersion;
    detail::tensor_fence_after_sync();
    [[oxide::unsafe("the markers above are its footprint")]] {
      asm volatile(
          "{ .reg .pred accumulate; setp.ne.b32 accumulate, %4, 0;\n"
          "tcgen05.mma.cta_group::1.kind::f16 [%0], %1, %2, %3, accumulate; }"
          :
          : "r"(address_), "l"(a_bits), "l"(b_bits), "r"(kInstruction), "r"(std::uint32_t{accumulate})
          : "memory");
    }
  }

  /// Waits for every multiply. The whole block calls it, and it is a block barrier.
  OXIDE_INLINE void commit() const {
    if (primitive::flat_thread_index() == 0) {
      detail::await_completion([](void* barrier) {
        [[oxide::unsafe("the markers below are its meaning")]] {
          asm volatile("tcgen05.commit.cta_group::1.mbarrier::arrive::one.shared::cluster.b64 [%0];"
                       :
                       : "r"(detail::shared_address(barrier))
                       : "memory");
        }
      });
      primitive::async_commit(primitive::kTensorMemoryQueue);
      primitive::async_wait(primitive::kTensorMemoryQueue, 0);
    }
    detail::tensor_sync_threads();
  }

  /// The one row that this thread can load.
  OXIDE_INLINE static std::uint32_t row() { return primitive::flat_thread_index() % 128; }

  /// `Count` columns of that row. A whole warp calls it, and its first lane chooses the columns.
  template <std::size_t Count>
  OXIDE_INLINE CuSimd<float, Count> load(std::uint32_t first_column) const {
    static_assert(Count <= 128 && Count <= Columns, "load at most 128 of the allocated columns at a time");
    primitive::check_bounds(first_column, Columns - Count + 1);
    const std::uint32_t start = warp::shuffle(address_ + (row() << 16) + first_column, 0);
    touch_model();
    detail::tensor_fence_after_sync();
    float registers[128];
    [[oxide::unsafe("the columns are checked above")]] {
      asm volatile((detail::Ptx("tcgen05.ld.sync.aligned.32x32b.x", Count, ".b32 ", detail::Operands{Count},
                                ", [%128];\ntcgen05.wait::ld.sync.aligned;"))
                   : OXIDE_128_OPERANDS("=f", registers)
                   : "r"(start)
                   : "memory");
    }
    detail::tensor_fence_before_sync();
    CuSimd<float, Count> result;
    __builtin_memcpy(&result, registers, sizeof(result));
    return result;
  }

  /// The whole block calls it, and it is a block barrier.
  [[oxide::consumes]] OXIDE_INLINE void dealloc() const {
    detail::tensor_sync_threads();
    touch_model();
    if (warp::warp_id() != 0) return;
    primitive::converged(warp::kSize);
    [[oxide::unsafe("the guard owns these columns")]] {
      asm volatile("tcgen05.dealloc.cta_group::1.sync.aligned.b32 %0, %1;" : : "r"(address_), "n"(Columns) : "memory");
    }
  }

 private:
  friend TmemGuard<TmemUninit, Columns>;
  OXIDE_INLINE explicit TmemGuard(std::uint32_t address) : address_(address) {}

  OXIDE_INLINE static void touch_model() {
    primitive::writes(&detail::tensor_memory_model()[primitive::flat_thread_index()], 1);
  }

  std::uint32_t address_;
};

template <std::uint32_t Columns>
class [[oxide::target("sm_100a or sm_103a or sm_110a")]] TmemGuard<TmemUninit, Columns> {
  static_assert(detail::is_power_of_two(Columns) && Columns >= 32 && Columns <= 512,
                "allocate 32, 64, 128, 256 or 512 columns of tensor memory");

 public:
  OXIDE_INLINE TmemGuard([[oxide::consumes]] TmemGuard&& other) noexcept : slot_(other.slot_) {}

  template <std::size_t Align>
  OXIDE_INLINE static TmemGuard from_static([[oxide::claims]] SharedArray<std::uint32_t, 1, Align>& slot) {
    return TmemGuard(&slot[0]);
  }

  /// The whole block calls it, and it is a block barrier. A later allocation may not be larger.
  [[oxide::consumes]] OXIDE_INLINE TmemGuard<TmemReady, Columns> alloc() const {
    primitive::sequenced(primitive::kAllocatesColumns, Columns);
    // The barriers on both sides leave no moment at which other code could change the address in the slot.
    thread::sync_threads();
    if (primitive::flat_thread_index() == 0) primitive::writes(slot_, sizeof(*slot_));
    if (warp::warp_id() == 0) {
      primitive::converged(warp::kSize);
      [[oxide::unsafe("the marker above is its footprint")]] {
        asm volatile("tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [%0], %1;"
                     :
                     : "r"(detail::shared_address(slot_)), "n"(Columns)
                     : "memory");
      }
    }
    detail::tensor_sync_threads();
    const std::uint32_t address = *slot_;
    thread::sync_threads();
    return TmemGuard<TmemReady, Columns>(address);
  }

 private:
  OXIDE_INLINE explicit TmemGuard(std::uint32_t* slot) : slot_(slot) {}

  std::uint32_t* slot_;
};

}  // namespace tcgen05
}  // namespace oxide
