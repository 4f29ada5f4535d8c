// What the host passes for each kind of kernel parameter. These own nothing, and last for one call.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <oxide/host/elements.hpp>
#include <oxide/parameters.hpp>
#include <type_traits>

namespace oxide {

/// For a slice: any buffer or view of `T`. Unless `T` is const, it must be one that can be written.
template <class T>
class SliceArg {
  using Element = std::remove_const_t<T>;

 public:
  SliceArg(detail::Elements<Element>& buffer) : slice_{buffer.data(), buffer.len()} {}
  SliceArg(detail::Elements<Element>&& buffer) : SliceArg(buffer) {}
  SliceArg(const DeviceView<Element>& view) : slice_{view.data(), view.len()} {}
  SliceArg(DeviceView<Element>& view) : slice_{view.data(), view.len()} {}
  SliceArg(DeviceView<Element>&& view) : SliceArg(view) {}

  template <class Other>
    requires std::same_as<const Other, T>
  SliceArg(const detail::Elements<Other>& buffer) : slice_{buffer.data(), buffer.len()} {}

 private:
  detail::RawSlice slice_;
};

/// For an `MdSlice`: what `shaped` returns.
template <class T, std::size_t Rank>
class ShapedArg {
 public:
  template <class Other>
    requires std::same_as<Other, T> || std::same_as<const Other, T>
  ShapedArg(const ShapedView<Other, Rank>& view) : elements_(view.elements()), extents_(view.extents()) {}

 private:
  SliceArg<T> elements_;
  std::array<std::size_t, Rank> extents_;
};

namespace detail {

/// The element type of the buffer behind a slice of `T`.
template <class T>
struct Stored : std::type_identity<T> {};
template <class T, AtomicScope Scope>
struct Stored<Atomic<T, Scope>> : std::type_identity<T> {};
template <class T, AtomicScope Scope>
struct Stored<const Atomic<T, Scope>> : std::type_identity<const T> {};

template <class Parameter>
struct HostType : std::type_identity<Parameter> {};
template <class T>
struct HostType<Slice<T>> : std::type_identity<SliceArg<typename Stored<T>::type>> {};
template <class T, class Space>
struct HostType<DisjointSlice<T, Space>> : HostType<Slice<T>> {};
template <class T, std::size_t Rank>
struct HostType<MdSlice<T, Rank>> : std::type_identity<ShapedArg<typename Stored<T>::type, Rank>> {};

/// One argument's bytes. The launcher lays them out as the kernel's manifest says.
struct Argument {
  template <class T>
  explicit Argument(const T& value) : data(&value), size(sizeof(T)) {
    static_assert(std::is_trivially_copyable_v<T>, "pass a kernel only buffers, views and trivially copyable values");
  }

  const void* data;
  std::size_t size;
};

}  // namespace detail

/// The type that stands on the host for a kernel's parameter, with the same layout.
template <class Parameter>
using ArgumentFor = typename detail::HostType<Parameter>::type;

}  // namespace oxide
