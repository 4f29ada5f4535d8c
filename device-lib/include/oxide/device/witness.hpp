// Indices that only the launch can make, so that each thread holds a different one.
#pragma once

#include <oxide/device/thread.hpp>
#include <oxide/parameters.hpp>

namespace oxide {

// Index spaces. A witness fits only the slices of its own space.
struct Index1D {};
template <std::size_t Stride>
struct Index2D {
  static constexpr std::size_t kStride = Stride;
};
struct Runtime2DIndex {};

template <class Space>
class MaybeIndex;
class GridStride;

template <class Space = Index1D>
class OXIDE_MARK("witness") ThreadIndex {
 public:
  ThreadIndex(const ThreadIndex&) = default;
  ThreadIndex& operator=(const ThreadIndex&) = delete;

  OXIDE_INLINE std::size_t get() const { return value_; }

  /// This thread's position along x in the whole grid.
  OXIDE_INLINE static ThreadIndex of_this_thread()
    requires(__is_same(Space, Index1D))
  {
    return ThreadIndex(std::size_t{thread::blockIdx_x()} * thread::blockDim_x() + thread::threadIdx_x());
  }

 private:
  friend MaybeIndex<Space>;
  friend GridStride;
  OXIDE_INLINE explicit ThreadIndex(std::size_t value) : value_(value) {}

  std::size_t value_;
};

namespace thread {

OXIDE_INLINE ThreadIndex<> index_1d() { return ThreadIndex<>::of_this_thread(); }
OXIDE_INLINE std::size_t index_2d_col() { return index_1d().get(); }
OXIDE_INLINE std::size_t index_2d_row() { return std::size_t{blockIdx_y()} * blockDim_y() + threadIdx_y(); }

template <std::size_t Stride>
OXIDE_INLINE MaybeIndex<Index2D<Stride>> index_2d();
OXIDE_INLINE MaybeIndex<Runtime2DIndex> index_2d_runtime(std::size_t stride);

}  // namespace thread

/// `row * stride + column`, or nothing for a thread past the right edge. Reading an empty one traps.
template <class Space>
class OXIDE_MARK("witness") MaybeIndex {
 public:
  OXIDE_INLINE bool has_value() const { return present_; }
  OXIDE_INLINE explicit operator bool() const { return present_; }

  OXIDE_INLINE const ThreadIndex<Space>& value() const {
    primitive::check(present_);
    return index_;
  }
  OXIDE_INLINE const ThreadIndex<Space>& operator*() const { return value(); }
  OXIDE_INLINE const ThreadIndex<Space>* operator->() const { return &value(); }
  OXIDE_INLINE std::size_t get() const { return value().get(); }

 private:
  template <std::size_t Stride>
  friend __attribute__((device)) MaybeIndex<Index2D<Stride>> thread::index_2d();
  friend __attribute__((device)) MaybeIndex<Runtime2DIndex> thread::index_2d_runtime(std::size_t stride);
  template <class T, class OtherSpace>
  friend class DisjointSlice;

  OXIDE_INLINE explicit MaybeIndex(std::size_t stride)
      : index_(thread::index_2d_row() * stride + thread::index_2d_col()), present_(thread::index_2d_col() < stride) {}

  ThreadIndex<Space> index_;
  bool present_;
};

/// The witnesses below a limit that belong to this thread: its own, then one for each further pass of the grid.
class GridStride {
 public:
  struct End {
    std::size_t limit;
  };

  class Iterator {
   public:
    OXIDE_INLINE ThreadIndex<> operator*() const { return ThreadIndex<>(index_); }
    OXIDE_INLINE bool operator!=(End end) const { return index_ < end.limit; }
    OXIDE_INLINE Iterator& operator++() {
      index_ += std::size_t{thread::gridDim_x()} * thread::blockDim_x();
      return *this;
    }

   private:
    std::size_t index_ = thread::index_1d().get();
  };

  OXIDE_INLINE explicit GridStride(std::size_t limit) : limit_(limit) {}
  OXIDE_INLINE Iterator begin() const { return {}; }
  OXIDE_INLINE End end() const { return {limit_}; }

 private:
  std::size_t limit_;
};

namespace thread {

template <std::size_t Stride>
OXIDE_INLINE MaybeIndex<Index2D<Stride>> index_2d() {
  return MaybeIndex<Index2D<Stride>>(Stride);
}
OXIDE_INLINE MaybeIndex<Runtime2DIndex> index_2d_runtime(std::size_t stride) {
  return MaybeIndex<Runtime2DIndex>(stride);
}
OXIDE_INLINE GridStride grid_stride(std::size_t limit) { return GridStride(limit); }

}  // namespace thread
}  // namespace oxide
