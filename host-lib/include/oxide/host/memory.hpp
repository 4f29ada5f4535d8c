// Memory without its element type: what the typed buffers and views are made of.
#pragma once

#include <cstddef>
#include <memory>
#include <oxide/host/context.hpp>
#include <oxide/host/operation.hpp>
#include <span>
#include <utility>

namespace oxide::detail {

class Allocation;

enum class MemoryKind { Device, Pinned, Managed, Foreign };

/// Every allocation starts at a multiple of this.
inline constexpr std::size_t kAllocationAlignment = 256;

/// Part of an allocation, which it keeps alive. Moving leaves it empty.
class Memory {
 public:
  Memory() = default;
  Memory(const Memory&) = default;
  Memory(Memory&& other) noexcept : owner_(std::move(other.owner_)), bytes_(std::exchange(other.bytes_, {})) {}
  Memory& operator=(Memory other) noexcept {
    owner_ = std::move(other.owner_);
    bytes_ = other.bytes_;
    return *this;
  }

  static Memory allocate(const Stream& stream, std::size_t count, std::size_t element_size);
  /// Pinned or managed, and zeroed.
  static Memory allocate(const Context& context, MemoryKind kind, std::size_t count, std::size_t element_size);
  /// `owner` is dropped once the last work on the memory is over.
  static Memory adopt(const Context& context, const void* data, std::size_t count, std::size_t element_size,
                      std::shared_ptr<void> owner);

  std::byte* data() const { return bytes_.data(); }
  std::size_t size() const { return bytes_.size(); }
  Context context() const;
  Memory part(std::size_t offset, std::size_t count, std::size_t element_size) const;

  void zero(const Stream& stream) const;
  void copy_from(const Stream& stream, const Memory& source) const;
  /// `source` may be reused as soon as this returns.
  void upload(const Stream& stream, std::span<const std::byte> source) const;
  /// Waits for the bytes.
  void download(const Stream& stream, std::span<std::byte> destination) const;

  DeviceOperation zero_async() const;
  DeviceOperation copy_from_async(const Memory& source) const;
  /// Pinned memory of this context, which starts with a copy of `contents`.
  Memory stage(std::size_t size, std::span<const std::byte> contents = {}) const;

  /// Waits for the work that conflicts with the host's reading, or writing, these of its bytes.
  void wait_for_host(const void* first, std::size_t size, bool writes) const;

 private:
  friend Internals;
  Memory(std::shared_ptr<Allocation> owner, std::span<std::byte> bytes) : owner_(std::move(owner)), bytes_(bytes) {}

  std::shared_ptr<Allocation> owner_;
  std::span<std::byte> bytes_;
};

[[noreturn]] void throw_out_of_range(std::size_t index, std::size_t length);
/// Throws unless the extents multiply to `length`.
void check_extents(std::span<const std::size_t> extents, std::size_t length);

}  // namespace oxide::detail
