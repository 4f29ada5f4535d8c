// Memory that the threads of one block share.
#pragma once

#include <oxide/device/slice.hpp>

namespace oxide {

/// Declare it `static` in a kernel or device function. It starts uninitialised.
template <class T, std::size_t Length, std::size_t Align = alignof(T)>
class OXIDE_MARK("shared") SharedArray {
  static_assert(Length > 0, "give a SharedArray at least one element");
  static_assert(detail::is_power_of_two(Align) && Align >= alignof(T),
                "give a SharedArray an alignment that is a power of two, and at least that of its elements");

 public:
  SharedArray() = default;
  SharedArray(const SharedArray&) = delete;
  SharedArray& operator=(const SharedArray&) = delete;

  static constexpr std::size_t len() { return Length; }

  OXIDE_INLINE T& operator[](std::size_t index) {
    primitive::check_bounds(index, Length);
    return elements_[index];
  }
  OXIDE_INLINE const T& operator[](std::size_t index) const {
    primitive::check_bounds(index, Length);
    return elements_[index];
  }

  OXIDE_INLINE Slice<T> as_slice() { return detail::SliceFactory::make<T>(elements_, Length); }
  OXIDE_INLINE Slice<const T> as_slice() const { return detail::SliceFactory::make<const T>(elements_, Length); }
  OXIDE_INLINE operator Slice<T>() { return as_slice(); }
  OXIDE_INLINE operator Slice<const T>() const { return as_slice(); }

 private:
  alignas(Align) T elements_[Length];
};

namespace detail {

/// Swizzled tiles need the most.
inline constexpr std::size_t kDynamicSharedAlignment = 1024;
extern __attribute__((shared, aligned(kDynamicSharedAlignment))) unsigned char dynamic_shared[];

OXIDE_INLINE std::size_t dynamic_shared_bytes() {
  std::uint32_t bytes;
  asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
  return bytes;
}

}  // namespace detail

template <class T>
struct SharedSplit;

/// The block's dynamic shared memory, from some byte to its end.
class SharedRest {
 public:
  /// All of it, as elements of `T`.
  template <class T>
  OXIDE_INLINE Slice<T> as_slice() const {
    static_assert(alignof(T) <= detail::kDynamicSharedAlignment, "align shared memory to at most 1024 bytes");
    const std::size_t bytes = detail::dynamic_shared_bytes();
    primitive::check_bounds(start<T>(), bytes + 1);
    return detail::SliceFactory::make(reinterpret_cast<T*>(detail::dynamic_shared + start<T>()),
                                      (bytes - start<T>()) / sizeof(T));
  }

  /// Its first `count` elements of `T`, and what follows them. Traps if the launch gave too little.
  template <class T>
  OXIDE_INLINE SharedSplit<T> split(std::size_t count) const {
    SharedRest rest;
    rest.offset_ = start<T>() + count * sizeof(T);
    return {as_slice<T>().subslice(0, count), rest};
  }

 private:
  template <class T>
  OXIDE_INLINE std::size_t start() const {
    return (offset_ + alignof(T) - 1) / alignof(T) * alignof(T);
  }

  std::size_t offset_ = 0;
};

template <class T>
struct SharedSplit {
  Slice<T> part;
  SharedRest rest;
};

/// The launch's `shared_mem_bytes`, as elements of `T`. Every such array is the same memory: `split` divides it.
template <class T = unsigned char>
class DynamicSharedArray {
 public:
  OXIDE_INLINE static std::size_t len() { return detail::dynamic_shared_bytes() / sizeof(T); }
  OXIDE_INLINE static Slice<T> get() {
    return detail::SliceFactory::make(reinterpret_cast<T*>(detail::dynamic_shared), len());
  }

  OXIDE_INLINE T& operator[](std::size_t index) const { return get()[index]; }
  OXIDE_INLINE Slice<T> as_slice() const { return get(); }
  OXIDE_INLINE operator Slice<T>() const { return get(); }
  OXIDE_INLINE operator Slice<const T>() const { return get(); }

  template <class Part = T>
  OXIDE_INLINE static SharedSplit<Part> split(std::size_t count) {
    return SharedRest().split<Part>(count);
  }
};

}  // namespace oxide
