#include "backend/gpu/pinned.hpp"

#include <algorithm>
#include <bit>

namespace oxide::detail {
namespace {

constexpr std::size_t kSmallestBlock = std::size_t{4} << 10;
constexpr std::size_t kLargestBlock = std::size_t{32} << 20;
constexpr std::size_t kMostIdleBytes = std::size_t{128} << 20;

}  // namespace

std::shared_ptr<std::byte> allocate_pinned(const std::shared_ptr<Gpu>& gpu, std::size_t bytes) {
  void* data = nullptr;
  const CUresult result =
      gpu->enter()->cuMemHostAlloc(&data, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return nullptr;
  gpu->check(result, "allocate pinned memory");
  return {static_cast<std::byte*>(data), [gpu](std::byte* memory) { gpu->enter()->cuMemFreeHost(memory); }};
}

std::shared_ptr<std::byte> PinnedPool::allocate(std::size_t bytes) {
  if (bytes > kLargestBlock) return allocate_pinned(gpu_, bytes);
  const std::size_t rounded = std::bit_ceil(std::max(bytes, kSmallestBlock));
  auto block = take_idle(rounded);
  if (!block) block = allocate_pinned(gpu_, rounded);
  if (!block) return nullptr;
  return {block.get(), [pool = shared_from_this(), rounded, block](std::byte*) { pool->keep(rounded, block); }};
}

void PinnedPool::trim() {
  const std::scoped_lock lock(mutex_);
  idle_.clear();
  idle_bytes_ = 0;
}

std::shared_ptr<std::byte> PinnedPool::take_idle(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  auto entry = idle_.extract(bytes);
  if (!entry) return nullptr;
  idle_bytes_ -= bytes;
  return std::move(entry.mapped());
}

void PinnedPool::keep(std::size_t bytes, const std::shared_ptr<std::byte>& block) {
  const std::scoped_lock lock(mutex_);
  if (idle_bytes_ + bytes > kMostIdleBytes) return;
  idle_.emplace(bytes, block);
  idle_bytes_ += bytes;
}

}  // namespace oxide::detail
