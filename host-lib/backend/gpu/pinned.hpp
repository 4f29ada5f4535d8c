// Page-locked host memory, which every device reaches at the host's address.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>

#include "backend/gpu/gpu.hpp"

namespace oxide::detail {

/// Null if there is too little.
std::shared_ptr<std::byte> allocate_pinned(const std::shared_ptr<Gpu>& gpu, std::size_t bytes);

/// Keeps small blocks for reuse, because pinning is slow and unpinning can wait for all of the GPU's work.
class PinnedPool : public std::enable_shared_from_this<PinnedPool> {
 public:
  explicit PinnedPool(std::shared_ptr<Gpu> gpu) : gpu_(std::move(gpu)) {}

  /// Null if there is too little.
  std::shared_ptr<std::byte> allocate(std::size_t bytes);
  void trim();

 private:
  std::shared_ptr<std::byte> take_idle(std::size_t bytes);
  void keep(std::size_t bytes, const std::shared_ptr<std::byte>& block);

  std::shared_ptr<Gpu> gpu_;
  std::mutex mutex_;
  std::multimap<std::size_t, std::shared_ptr<std::byte>> idle_;
  std::size_t idle_bytes_ = 0;
};

}  // namespace oxide::detail
