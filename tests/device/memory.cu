#include <oxide/device.hpp>
using namespace oxide;

[[oxide::kernel, oxide::block(2, 3, 4)]]
void coordinates(Slice<unsigned> out) {
  using namespace thread;
  const std::size_t block = (std::size_t{blockIdx_z()} * gridDim_y() + blockIdx_y()) * gridDim_x() + blockIdx_x();
  const std::size_t row = block * 24 + (threadIdx_z() * blockDim_y() + threadIdx_y()) * blockDim_x() + threadIdx_x();
  out[row * 3] = threadIdx_x() + 10 * threadIdx_y() + 100 * threadIdx_z();
  out[row * 3 + 1] = blockIdx_x() + 10 * blockIdx_y() + 100 * blockIdx_z();
  out[row * 3 + 2] = blockDim_z() + 10 * gridDim_z();
}

[[oxide::kernel]]
void number_by_grid_stride(DisjointSlice<int> plain, DisjointSlice<int> doubled) {
  for (const auto i : thread::grid_stride(plain.len())) {
    *plain.get_mut(i) += static_cast<int>(i.get());
    if (auto slot = doubled.get_mut(i)) *slot = 2 * static_cast<int>(slot.index());
  }
}

[[oxide::kernel]]
void number_in_2d(DisjointSlice<int, Index2D<5>> fixed, DisjointSlice<int, Index2D<5>> indexed,
                  DisjointSlice<int, Runtime2DIndex> runtime, unsigned stride) {
  const int place = static_cast<int>(100 * thread::index_2d_row() + thread::index_2d_col());
  if (const auto index = thread::index_2d<5>()) {
    if (auto slot = fixed.get_mut(*index)) *slot = place;
  }
  if (auto slot = indexed.get_mut_indexed()) *slot = place;
  if (auto slot = runtime.get_mut(thread::index_2d_runtime(stride))) *slot = place;
}

[[oxide::kernel]]
void fill_unchecked(DisjointSlice<int> out) {
  const auto i = thread::index_1d().get();
  [[oxide::unsafe("each thread has its own i, which is tested")]] if (i < out.len())
    out.get_unchecked_mut(i) = 7;
}

[[oxide::kernel]]
void read_subslice(Slice<const int> in, std::size_t offset, std::size_t count, std::size_t index,
                   DisjointSlice<int> out) {
  *out.get_mut_indexed() = in.subslice(offset, count)[index];
}

[[oxide::kernel]]
void read_3d(MdSlice<const int, 3> in, int i, int j, int k, DisjointSlice<int> out) {
  *out.get_mut_indexed() = in(i, j, k) + 1000 * static_cast<int>(in.extent(1));
}

[[oxide::kernel]]
void write_past_right_edge(DisjointSlice<int, Index2D<1>> out) {
  *out.get_mut_indexed() = 1;
}

[[oxide::kernel]]
void copy_vectors(Slice<const float> in, DisjointSlice<float> whole, Slice<float> by_index, DisjointSlice<int> skew) {
  const auto i = thread::index_1d();
  if (auto slot = whole.as_vectors().get_mut(i)) {
    *slot = in.as_vectors()[i];
    by_index.store_vector(4 * i.get(), in.load_vector(4 * i.get()));
  }
  if (auto slot = skew.get_mut(i)) *slot = static_cast<int>(in.subslice(i.get(), 0).elements_before_aligned());
}

template <class T>
[[oxide::kernel]] void copy_with_hints(Slice<const T> in, Slice<T> streamed, Slice<T> cached) {
  const auto i = thread::index_1d().get();
  streamed.store_streaming(i, in.load_streaming(i));
  cached[i] = in.load_read_only(i);
}
[[oxide::kernel]] constexpr auto hints_1 = copy_with_hints<std::int8_t>;
[[oxide::kernel]] constexpr auto hints_2 = copy_with_hints<std::int16_t>;
[[oxide::kernel]] constexpr auto hints_4 = copy_with_hints<float>;
[[oxide::kernel]] constexpr auto hints_8 = copy_with_hints<double>;
[[oxide::kernel]] constexpr auto hints_16 = copy_with_hints<Float4>;

[[oxide::kernel, oxide::block(32)]]
void reverse_in_shared(Slice<int> values) {
  static SharedArray<int, 32> fixed;
  const DynamicSharedArray<int> dynamic;
  const auto t = thread::threadIdx_x();
  expects(thread::gridDim_x() == 1);
  fixed[t] = values[t];
  dynamic[t] = static_cast<int>(dynamic.len());
  thread::sync_threads();
  values[t] = Slice<const int>(fixed).load_read_only(31 - t) + 100 * dynamic[31 - t];
}

[[oxide::kernel, oxide::block(3)]]
void split_shared(DisjointSlice<double> out) {
  const auto [letters, rest] = DynamicSharedArray<char>::split(3);
  const auto [halves, tail] = rest.split<short>(1);
  const auto numbers = tail.as_slice<double>();
  const auto t = thread::threadIdx_x();
  if (t == 0) halves[0] = 1000;
  letters[t] = static_cast<char>(t + 1);
  numbers[t] = 0.25 * t;
  thread::sync_threads();
  *out.get_mut_indexed() = halves[0] + letters[2 - t] + numbers[2 - t] + 100.0 * numbers.len();
}

Constant<float[3]> coefficients;
Constant<int> shift;

[[oxide::kernel]]
void read_constants(DisjointSlice<float> out) {
  if (auto slot = out.get_mut_indexed()) *slot = coefficients[slot.index()] + 0.5F * (shift.get() + *shift);
}

[[oxide::kernel]]
void stop_unless(bool asserted, bool no_trap) {
  gpu_assert(asserted);
  if (!no_trap) debug::trap();
}

[[oxide::kernel]]
void measure_sleep(DisjointSlice<std::uint64_t> cycles, bool pause) {
  const auto start = debug::clock64();
  debug::prof_trigger<3>();
  nanosleep(1000);
  if (pause) debug::breakpoint();
  *cycles.get_mut_indexed() = debug::clock64() - start;
}
