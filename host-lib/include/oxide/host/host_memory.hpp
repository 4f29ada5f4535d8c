// Buffers that both the host and kernels can reach.
#pragma once

#include <cstddef>
#include <cstring>
#include <oxide/host/elements.hpp>
#include <span>

namespace oxide {
namespace detail {

/// Each access from the host first waits for the work that conflicts with it. A pointer, reference or span that it
/// gave is safe only until the buffer's next use on a stream.
template <class T, MemoryKind Kind>
class HostBuffer : public OwnedElements<T> {
 public:
  HostBuffer() = default;

  static HostBuffer zeroed(const Context& context, std::size_t len) {
    return HostBuffer(Memory::allocate(context, Kind, len, sizeof(T)));
  }

  static HostBuffer from_host(const Context& context, std::span<const T> values) {
    auto buffer = zeroed(context, values.size());
    if (!values.empty()) std::memcpy(buffer.data(), values.data(), values.size_bytes());
    return buffer;
  }

  std::span<T> span() { return {reach(0, this->len(), /*writes=*/true), this->len()}; }
  std::span<const T> span() const { return {reach(0, this->len(), /*writes=*/false), this->len()}; }

  T& operator[](std::size_t index) { return *reach(checked(index), 1, /*writes=*/true); }
  const T& operator[](std::size_t index) const { return *reach(checked(index), 1, /*writes=*/false); }

  T* data() { return span().data(); }
  const T* data() const { return span().data(); }
  T* begin() { return data(); }
  T* end() { return data() + this->len(); }
  const T* begin() const { return data(); }
  const T* end() const { return data() + this->len(); }

 private:
  explicit HostBuffer(Memory memory) : OwnedElements<T>(std::move(memory)) {}

  std::size_t checked(std::size_t index) const {
    if (index >= this->len()) throw_out_of_range(index, this->len());
    return index;
  }

  T* reach(std::size_t offset, std::size_t count, bool writes) const {
    T* first = reinterpret_cast<T*>(this->memory().data()) + offset;
    this->memory().wait_for_host(first, count * sizeof(T), writes);
    return first;
  }
};

}  // namespace detail

/// Page-locked host memory, which copies at full speed without blocking the caller.
template <class T>
using PinnedBuffer = detail::HostBuffer<T, detail::MemoryKind::Pinned>;

/// Memory whose pages move to whichever side touches them.
template <class T>
using ManagedBuffer = detail::HostBuffer<T, detail::MemoryKind::Managed>;

}  // namespace oxide
