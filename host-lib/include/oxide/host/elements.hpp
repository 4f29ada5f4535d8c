// What every buffer and view can do.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstring>
#include <oxide/host/memory.hpp>
#include <oxide/parameters.hpp>
#include <span>
#include <type_traits>
#include <vector>

namespace oxide {

template <class T>
class DeviceView;
template <class T, std::size_t Rank>
class ShapedView;

namespace detail {

/// The layout of every slice.
struct RawSlice {
  const void* data;
  std::size_t length;
};

/// Elements that kernels can reach. The methods that write are missing for a `const T` and on a `const` object.
template <class T>
class Elements {
  static_assert(std::is_trivially_copyable_v<T>, "give a buffer an element type that is trivially copyable");
  static_assert(alignof(T) <= kAllocationAlignment, "give a buffer an element type aligned to at most 256 bytes");

  static constexpr bool kWritable = !std::is_const_v<T>;

 public:
  using value_type = std::remove_const_t<T>;

  std::size_t len() const { return memory_.size() / sizeof(T); }
  bool empty() const { return len() == 0; }
  Context context() const { return memory_.context(); }

  /// The address, for other libraries. Their work on it is ordered only inside `run_foreign`.
  T* data() { return reinterpret_cast<T*>(memory_.data()); }
  const T* data() const { return reinterpret_cast<const T*>(memory_.data()); }

  DeviceView<T> view(std::size_t offset, std::size_t count) { return part<T>(offset, count); }
  DeviceView<const T> view(std::size_t offset, std::size_t count) const { return part<const T>(offset, count); }
  DeviceView<T> view() { return part<T>(0, len()); }
  DeviceView<const T> view() const { return part<const T>(0, len()); }

  /// For an `MdSlice` parameter. The extents run from the outermost inwards, and must multiply to `len()`.
  template <std::integral... Extents>
  ShapedView<T, sizeof...(Extents)> shaped(Extents... extents) {
    return {view(), {static_cast<std::size_t>(extents)...}};
  }
  template <std::integral... Extents>
  ShapedView<const T, sizeof...(Extents)> shaped(Extents... extents) const {
    return {view(), {static_cast<std::size_t>(extents)...}};
  }

  /// For a lambda in a CUDA source to capture. A slice owns nothing, so the launch refuses one that outlived its
  /// buffer.
  auto slice() { return as<Slice<T>>(); }
  auto slice() const { return as<Slice<const T>>(); }
  template <class Space = Index1D>
  auto disjoint_slice()
    requires kWritable
  {
    return as<DisjointSlice<T, Space>>();
  }

  /// Waits for the stream.
  std::vector<value_type> to_host(const Stream& stream) const {
    return collect(len(), [&](std::span<std::byte> bytes) { memory_.download(stream, bytes); });
  }
  /// Waits for the stream.
  void copy_to_host(const Stream& stream, std::span<value_type> destination) const {
    memory_.download(stream, std::as_writable_bytes(destination));
  }
  /// Does not wait: a pinned buffer does that when the host reads it.
  void copy_to_host(const Stream& stream, Elements<value_type>& destination) const {
    destination.copy_from(stream, *this);
  }

  /// `source` may be reused as soon as this returns.
  void copy_from_host(const Stream& stream, std::span<const value_type> source)
    requires kWritable
  {
    memory_.upload(stream, std::as_bytes(source));
  }
  void copy_from_host(const Stream& stream, const Elements& source)
    requires kWritable
  {
    copy_from(stream, source);
  }

  /// From any buffer or view, also of another context.
  template <class Other>
    requires kWritable && std::same_as<const Other, const T>
  void copy_from(const Stream& stream, const Elements<Other>& source) {
    memory_.copy_from(stream, source.memory_);
  }

  void zero(const Stream& stream)
    requires kWritable
  {
    memory_.zero(stream);
  }

  [[nodiscard]] ValueOperation<std::vector<value_type>> to_host_async() const {
    const Memory staged = memory_.stage(memory_.size());
    return {staged.copy_from_async(memory_), [staged] {
              staged.wait_for_host(staged.data(), staged.size(), /*writes=*/false);
              return collect(staged.size() / sizeof(T), [&](std::span<std::byte> bytes) {
                if (!bytes.empty()) std::memcpy(bytes.data(), staged.data(), bytes.size());
              });
            }};
  }
  [[nodiscard]] DeviceOperation copy_to_host_async(Elements<value_type>& destination) const {
    return destination.copy_from_async(*this);
  }

  /// Every run copies the values that `source` has now.
  [[nodiscard]] DeviceOperation copy_from_host_async(std::span<const value_type> source)
    requires kWritable
  {
    return memory_.copy_from_async(memory_.stage(source.size_bytes(), std::as_bytes(source)));
  }
  /// Every run copies the values that a pinned buffer has then.
  [[nodiscard]] DeviceOperation copy_from_host_async(const Elements& source)
    requires kWritable
  {
    return copy_from_async(source);
  }

  template <class Other>
    requires kWritable && std::same_as<const Other, const T>
  [[nodiscard]] DeviceOperation copy_from_async(const Elements<Other>& source) {
    return memory_.copy_from_async(source.memory_);
  }

  [[nodiscard]] DeviceOperation zero_async()
    requires kWritable
  {
    return memory_.zero_async();
  }

 protected:
  Elements() = default;
  explicit Elements(Memory memory) : memory_(std::move(memory)) {}
  Elements(const Elements&) = default;
  Elements(Elements&&) noexcept = default;
  Elements& operator=(const Elements&) = default;
  Elements& operator=(Elements&&) noexcept = default;
  ~Elements() = default;

  const Memory& memory() const { return memory_; }

 private:
  template <class>
  friend class Elements;
  friend const Memory& memory_of(const Elements& elements) { return elements.memory_; }

  template <class Other>
  DeviceView<Other> part(std::size_t offset, std::size_t count) const {
    return DeviceView<Other>(memory_.part(offset, count, sizeof(T)));
  }

  template <class DeviceSlice>
  DeviceSlice as() const {
    return __builtin_bit_cast(DeviceSlice, RawSlice{memory_.data(), len()});
  }

  template <class Fill>
  static std::vector<value_type> collect(std::size_t count, const Fill& fill) {
    // std::vector<bool> has no bytes to fill.
    std::vector<std::conditional_t<std::same_as<value_type, bool>, char, value_type>> values(count);
    fill(std::as_writable_bytes(std::span(values)));
    if constexpr (std::same_as<value_type, bool>) {
      return {values.begin(), values.end()};
    } else {
      return values;
    }
  }

  Memory memory_;
};

/// Elements with one owner. Views and work in flight still keep the memory alive.
template <class T>
class OwnedElements : public Elements<T> {
  static_assert(!std::is_const_v<T>, "make the buffer const, not its elements");

 public:
  OwnedElements(OwnedElements&&) noexcept = default;
  OwnedElements& operator=(OwnedElements&&) noexcept = default;

 protected:
  OwnedElements() = default;
  explicit OwnedElements(Memory memory) : Elements<T>(std::move(memory)) {}
};

}  // namespace detail

/// Part of a buffer, which it keeps alive. As with `std::span`, it is `T` that says whether kernels may write to it.
template <class T>
class DeviceView : public detail::Elements<T> {
 public:
  DeviceView() = default;
  DeviceView(detail::Elements<T>& whole) : detail::Elements<T>(memory_of(whole)) {}
  template <class Other>
    requires std::same_as<const Other, T>
  DeviceView(const detail::Elements<Other>& whole) : detail::Elements<T>(memory_of(whole)) {}

  /// Trusted: the `len` elements must stay valid in this context until the work on them is over. If there is an
  /// `owner`, the library holds it until then.
  static DeviceView from_raw(const Context& context, T* pointer, std::size_t len, std::shared_ptr<void> owner = {}) {
    return DeviceView(detail::Memory::adopt(context, pointer, len, sizeof(T), std::move(owner)));
  }

  T* data() const { return reinterpret_cast<T*>(this->memory().data()); }
  DeviceView view() const { return *this; }
  DeviceView view(std::size_t offset, std::size_t count) const {
    return DeviceView(this->memory().part(offset, count, sizeof(T)));
  }

 private:
  template <class>
  friend class detail::Elements;
  explicit DeviceView(detail::Memory memory) : detail::Elements<T>(std::move(memory)) {}
};

/// A view with row-major extents.
template <class T, std::size_t Rank>
class ShapedView {
 public:
  ShapedView(DeviceView<T> elements, const std::array<std::size_t, Rank>& extents)
      : elements_(std::move(elements)), extents_(extents) {
    detail::check_extents(extents_, elements_.len());
  }
  // A move would leave extents with no elements.
  ShapedView(const ShapedView&) = default;
  ShapedView& operator=(const ShapedView&) = default;

  const DeviceView<T>& elements() const { return elements_; }
  const std::array<std::size_t, Rank>& extents() const { return extents_; }

 private:
  DeviceView<T> elements_;
  std::array<std::size_t, Rank> extents_;
};

}  // namespace oxide
