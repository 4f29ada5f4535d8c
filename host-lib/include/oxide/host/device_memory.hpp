// Buffers in the device's memory. They come from a pool, in stream order.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <oxide/host/elements.hpp>
#include <span>

namespace oxide {

template <class T>
class DeviceBuffer : public detail::OwnedElements<T> {
 public:
  DeviceBuffer() = default;

  /// Its elements have arbitrary values.
  static DeviceBuffer uninitialized(const Stream& stream, std::size_t len) {
    return DeviceBuffer(detail::Memory::allocate(stream, len, sizeof(T)));
  }

  static DeviceBuffer zeroed(const Stream& stream, std::size_t len) {
    auto buffer = uninitialized(stream, len);
    buffer.zero(stream);
    return buffer;
  }

  static DeviceBuffer from_host(const Stream& stream, std::span<const T> values) {
    auto buffer = uninitialized(stream, values.size());
    buffer.copy_from_host(stream, values);
    return buffer;
  }
  static DeviceBuffer from_host(const Stream& stream, std::initializer_list<T> values) {
    return from_host(stream, std::span<const T>(values));
  }
  static DeviceBuffer from_host(const Stream& stream, const detail::Elements<T>& pinned) {
    auto buffer = uninitialized(stream, pinned.len());
    buffer.copy_from(stream, pinned);
    return buffer;
  }

 private:
  explicit DeviceBuffer(detail::Memory memory) : detail::OwnedElements<T>(std::move(memory)) {}
};

/// One value, which a kernel takes as a slice of length 1.
template <class T>
class DeviceBox : public detail::OwnedElements<T> {
  using Base = detail::OwnedElements<T>;

 public:
  static DeviceBox zeroed(const Stream& stream) {
    DeviceBox box(stream);
    box.zero(stream);
    return box;
  }

  static DeviceBox from_host(const Stream& stream, const T& value) {
    DeviceBox box(stream);
    box.copy_from_host(stream, value);
    return box;
  }

  void copy_from_host(const Stream& stream, const T& value) { Base::copy_from_host(stream, std::span(&value, 1)); }
  [[nodiscard]] DeviceOperation copy_from_host_async(const T& value) {
    return Base::copy_from_host_async(std::span(&value, 1));
  }

  /// Waits for the stream.
  T to_host(const Stream& stream) const { return only(Base::to_host(stream)); }
  [[nodiscard]] ValueOperation<T> to_host_async() const {
    const auto values = Base::to_host_async();
    return {values, [values] { return only(values.result()); }};
  }

 private:
  explicit DeviceBox(const Stream& stream) : Base(detail::Memory::allocate(stream, 1, sizeof(T))) {}

  static T only(const std::vector<T>& values) {
    if (values.empty()) detail::throw_out_of_range(0, 0);
    return values.front();
  }
};

}  // namespace oxide
