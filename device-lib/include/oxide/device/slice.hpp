// Runs of elements that know their length.
#pragma once

#include <oxide/device/cache_hints.hpp>
#include <oxide/device/witness.hpp>

namespace oxide {

namespace detail {

/// How the library makes slices of memory that it owns. The prover still checks every access against the object.
struct SliceFactory {
  template <class T>
  __attribute__((host)) OXIDE_INLINE static Slice<T> make(T* pointer, std::size_t length) {
    return Slice<T>(pointer, length);
  }
  template <class T>
  OXIDE_INLINE static T* pointer(Slice<T> slice) {
    return slice.pointer_;
  }
};

/// Traps unless `count` elements from `offset` lie within `length`, without overflowing.
OXIDE_INLINE void check_range(std::size_t offset, std::size_t count, std::size_t length) {
  primitive::check_bounds(offset, length + 1);
  primitive::check_bounds(count, length - offset + 1);
}

}  // namespace detail

/// Any index is allowed, and traps when out of range. Writes must be proved disjoint.
template <class T>
class OXIDE_MARK("slice") Slice {
 public:
  using Value = __remove_const(T);
  /// As many elements as fill 16 bytes.
  static constexpr std::size_t kVectorLanes = sizeof(T) < 16 ? 16 / sizeof(T) : 1;

  Slice() = default;
  /// Host code converts slices too, for lambdas to capture.
  __attribute__((host)) OXIDE_INLINE operator Slice<const T>() const
    requires detail::Writable<T>
  {
    return detail::SliceFactory::make<const T>(pointer_, length_);
  }

  __attribute__((always_inline)) constexpr std::size_t len() const { return length_; }
  __attribute__((always_inline)) constexpr bool is_empty() const { return length_ == 0; }

  OXIDE_INLINE T& operator[](std::size_t index) const {
    primitive::check_bounds(index, length_);
    return pointer_[index];
  }
  template <class Space>
  OXIDE_INLINE T& operator[](ThreadIndex<Space> index) const {
    return (*this)[index.get()];
  }

  OXIDE_INLINE Slice subslice(std::size_t offset, std::size_t count) const {
    detail::check_range(offset, count, length_);
    return Slice(pointer_ + offset, count);
  }

  /// The same memory as whole vectors, less the `len() % Lanes` elements at the end. Its alignment joins the contract.
  template <std::size_t Lanes = kVectorLanes>
  OXIDE_INLINE auto as_vectors() const {
    using Vector = detail::ConstLike<T, CuSimd<Value, Lanes>>;
    primitive::aligned(pointer_, alignof(Vector));
    return detail::SliceFactory::make(reinterpret_cast<Vector*>(pointer_), length_ / Lanes);
  }

  /// Elements `first` to `first + Lanes - 1` in one access. The first must be provably aligned for the vector.
  template <std::size_t Lanes = kVectorLanes>
  OXIDE_INLINE CuSimd<Value, Lanes> load_vector(std::size_t first) const {
    return vector_at<Lanes>(first);
  }
  template <std::size_t Lanes>
  OXIDE_INLINE void store_vector(std::size_t first, CuSimd<Value, Lanes> value) const
    requires detail::Writable<T>
  {
    vector_at<Lanes>(first) = value;
  }

  /// For data that is touched once, so that it leaves the caches first.
  OXIDE_INLINE Value load_streaming(std::size_t index) const {
    return detail::load_with_hint<detail::LoadHint::Streaming>((*this)[index]);
  }
  OXIDE_INLINE void store_streaming(std::size_t index, Value value) const
    requires detail::Writable<T>
  {
    detail::store_streaming((*this)[index], value);
  }
  /// Through the read-only cache, which need not see what this kernel writes.
  OXIDE_INLINE Value load_read_only(std::size_t index) const
    requires(!detail::Writable<T>)
  {
    return detail::load_with_hint<detail::LoadHint::ReadOnly>((*this)[index]);
  }

  /// How many elements precede the first one that is aligned for a vector of `Lanes`. It may exceed `len()`.
  template <std::size_t Lanes = kVectorLanes>
  OXIDE_INLINE std::size_t elements_before_aligned() const {
    return -reinterpret_cast<std::uintptr_t>(pointer_) % alignof(CuSimd<Value, Lanes>) / sizeof(T);
  }

 private:
  friend detail::SliceFactory;
  __attribute__((host)) OXIDE_INLINE Slice(T* pointer, std::size_t length) : pointer_(pointer), length_(length) {}

  template <std::size_t Lanes>
  OXIDE_INLINE auto& vector_at(std::size_t first) const {
    using Vector = detail::ConstLike<T, CuSimd<Value, Lanes>>;
    T* const address = &(*this)[first];
    primitive::check_bounds(first + Lanes - 1, length_);
    primitive::aligned(address, alignof(Vector));
    return *reinterpret_cast<Vector*>(address);
  }

  T* pointer_ = nullptr;
  std::size_t length_ = 0;
};

/// One thread's element of a `DisjointSlice`. It tests false when out of range, and then traps if it is used.
template <class T>
class DisjointSlot {
 public:
  OXIDE_INLINE explicit operator bool() const { return in_row_ && index_ < elements_.len(); }
  OXIDE_INLINE std::size_t index() const { return index_; }

  OXIDE_INLINE T& operator*() const {
    primitive::check(in_row_);
    return elements_[index_];
  }
  OXIDE_INLINE T* operator->() const { return &**this; }

 private:
  template <class Other, class Space>
  friend class DisjointSlice;
  OXIDE_INLINE DisjointSlot(Slice<T> elements, std::size_t index, bool in_row)
      : elements_(elements), index_(index), in_row_(in_row) {}

  Slice<T> elements_;
  std::size_t index_;
  bool in_row_;
};

/// A slice in which each thread reaches only the elements that its witnesses name.
template <class T, class Space>
class OXIDE_MARK("disjoint_slice") DisjointSlice {
  static_assert(detail::Writable<T>, "use Slice<const T> for elements that are only read");

 public:
  __attribute__((always_inline)) constexpr std::size_t len() const { return length_; }
  __attribute__((always_inline)) constexpr bool is_empty() const { return length_ == 0; }

  OXIDE_INLINE DisjointSlot<T> get_mut(ThreadIndex<Space> index) const {
    return DisjointSlot<T>(elements(), index.get(), true);
  }
  OXIDE_INLINE DisjointSlot<T> get_mut(MaybeIndex<Space> index) const {
    return DisjointSlot<T>(elements(), index.index_.get(), index.has_value());
  }

  /// The element at this thread's own index.
  OXIDE_INLINE DisjointSlot<T> get_mut_indexed() const {
    static_assert(!__is_same(Space, Runtime2DIndex), "write get_mut(thread::index_2d_runtime(stride))");
    if constexpr (__is_same(Space, Index1D)) {
      return get_mut(thread::index_1d());
    } else {
      return get_mut(thread::index_2d<Space::kStride>());
    }
  }

  [[oxide::needs_unsafe]] OXIDE_INLINE T& get_unchecked_mut(std::size_t index) const { return pointer_[index]; }

  /// As `Slice::as_vectors`: each witness then names a whole vector.
  template <std::size_t Lanes = Slice<T>::kVectorLanes>
  OXIDE_INLINE auto as_vectors() const {
    using Vectors = DisjointSlice<CuSimd<T, Lanes>, Space>;
    return __builtin_bit_cast(Vectors, elements().template as_vectors<Lanes>());
  }

 private:
  OXIDE_INLINE Slice<T> elements() const { return detail::SliceFactory::make(pointer_, length_); }

  T* pointer_ = nullptr;
  std::size_t length_ = 0;
};

/// A row-major array of `Rank` dimensions. The launcher checks that its extents multiply to its length.
template <class T, std::size_t Rank>
class OXIDE_MARK("view") MdSlice {
  static_assert(Rank >= 1, "give an MdSlice at least one dimension");

 public:
  static constexpr std::size_t rank() { return Rank; }
  __attribute__((always_inline)) constexpr std::size_t len() const { return length_; }
  OXIDE_INLINE std::size_t extent(std::size_t dimension) const {
    primitive::check_bounds(dimension, Rank);
    return extents_[dimension];
  }

  /// Each index is checked against its own extent.
  template <class... Indices>
  OXIDE_INLINE T& operator()(Indices... indices) const {
    static_assert(sizeof...(Indices) == Rank, "give one index for each dimension");
    std::size_t offset = 0;
    const std::size_t* extent = extents_;
    ((primitive::check_bounds(indices, *extent), offset = offset * *extent++ + indices), ...);
    return as_slice()[offset];
  }

  OXIDE_INLINE Slice<T> as_slice() const { return detail::SliceFactory::make(pointer_, length_); }

 private:
  T* pointer_ = nullptr;
  std::size_t length_ = 0;
  std::size_t extents_[Rank] = {};
};

}  // namespace oxide
