// Calls that tell the prover what the code beside them needs or does. The plugin replaces or erases each one.
#pragma once

#ifndef __CUDA__
#error "oxide kernels are CUDA sources: name the file *.cu, or pass -x cuda"
#endif

#include <cstddef>
#include <cstdint>

#define OXIDE_INLINE __attribute__((device, always_inline)) inline

namespace oxide::primitive {

/// Traps unless index < length.
__attribute__((device)) void check_bounds(std::uint64_t index, std::uint64_t length) noexcept;
/// Traps unless the condition holds.
__attribute__((device)) void check(bool condition) noexcept;
/// The contract, or the proof, must make the pointer so aligned.
__attribute__((device)) void aligned(const void* pointer, std::uint32_t alignment) noexcept;

inline constexpr std::uint32_t kWholeBlock = 0;
/// Each aligned group of so many threads must arrive whole. Orders no memory.
__attribute__((device)) void converged(std::uint32_t threads) noexcept;
/// Each aligned group of so many threads must give the same value.
__attribute__((device)) void uniform(std::uint64_t value, std::uint32_t threads) noexcept;

enum Event : std::uint32_t { kAsksToCancel, kIsRefused, kAllocatesColumns, kRaisesRegisters, kLowersRegisters };
/// Something that the hardware allows only in certain orders.
__attribute__((device)) void sequenced(std::uint32_t event, std::uint32_t amount = 0) noexcept;

// The footprint of the assembly beside them.
__attribute__((device)) void reads(const void* pointer, std::uint32_t bytes) noexcept;
__attribute__((device)) void writes(const void* pointer, std::uint32_t bytes) noexcept;

enum Queue : std::uint32_t { kCopyQueue, kBulkQueue, kWgmmaQueue, kTensorMemoryQueue };
/// A read that lasts until this thread has committed it and waited for it.
__attribute__((device)) void async_reads(std::uint32_t queue, const void* pointer, std::uint32_t bytes) noexcept;
__attribute__((device)) void async_commit(std::uint32_t queue) noexcept;
__attribute__((device)) void async_wait(std::uint32_t queue, std::uint32_t pending) noexcept;

/// For the whole kernel, only a trusted interior of the library may touch these bytes.
__attribute__((device)) void reserves(const void* pointer, std::uint32_t bytes) noexcept;
/// Returns `pointer` as a read-only object whose ordering the library's trusted interior vouches for.
__attribute__((device)) const void* guarded(const void* pointer, std::uint32_t bytes) noexcept;
/// Ends that object. No asynchronous read of it may be pending.
__attribute__((device)) void released(const void* pointer) noexcept;

}  // namespace oxide::primitive

namespace oxide {

/// A precondition on parameters, slice lengths and the launch shape. The prover assumes it; the launcher checks it.
OXIDE_INLINE void expects(bool /*condition*/) {}

}  // namespace oxide
