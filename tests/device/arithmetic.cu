#include <oxide/device.hpp>

#include "math_functions.hpp"
using namespace oxide;

template <class T>
[[oxide::kernel, oxide::block(1)]] void evaluate(T x, T y, Slice<T> out) {
  expects(thread::gridDim_x() == 1);
  std::size_t next = 0;
#define OTHER(call, expected) out[next++] = math::call;
#define SAME(name) OTHER(name(x), )
  OXIDE_TEST_UNARY_FUNCTIONS(SAME, OTHER)
  OXIDE_TEST_OTHER_FUNCTIONS(OTHER)
}
[[oxide::kernel]] constexpr auto evaluate_f32 = evaluate<float>;
[[oxide::kernel]] constexpr auto evaluate_f64 = evaluate<double>;

template <class T>
[[oxide::kernel, oxide::block(1)]] void lanewise(Float4 first, Float4 second, Slice<Float4> out) {
  expects(thread::gridDim_x() == 1);
  const auto a = convert<T>(first);
  const auto b = convert<T>(second);
  auto c = CuSimd<T, 4>::splat(1);
  c += a;
  c *= 2;
  out[0] = convert<float>(a + b);
  out[1] = convert<float>(a - b);
  out[2] = convert<float>(a * b);
  out[3] = convert<float>(a / b);
  out[4] = convert<float>(fma(a, b, -a));
  out[5] = convert<float>(20 - c);
  out[6] = {static_cast<float>(a.w()), static_cast<float>(a.z()), static_cast<float>(a.y()), static_cast<float>(a[0])};
}
[[oxide::kernel]] constexpr auto lanewise_f32 = lanewise<float>;
[[oxide::kernel]] constexpr auto lanewise_f16 = lanewise<f16>;
[[oxide::kernel]] constexpr auto lanewise_bf16 = lanewise<bf16>;

template <class T>
[[oxide::kernel]] void narrow_and_widen(Slice<const float> in, DisjointSlice<T> narrow, DisjointSlice<float> wide) {
  for (const auto i : thread::grid_stride(in.len())) *wide.get_mut(i) = *narrow.get_mut(i) = static_cast<T>(in[i]);
}
[[oxide::kernel]] constexpr auto round_to_f16 = narrow_and_widen<f16>;
[[oxide::kernel]] constexpr auto round_to_bf16 = narrow_and_widen<bf16>;

/// Each of 32 threads updates every cell.
template <class T, AtomicScope Scope, AtomicOrdering Ordering>
[[oxide::kernel, oxide::block(32)]] void contend(Slice<Atomic<T, Scope>> cells) {
  expects(thread::gridDim_x() == 1);
  const int t = thread::threadIdx_x();
  cells[0].fetch_add(2, Ordering);
  cells[1].fetch_sub(1, Ordering);
  cells[2].fetch_min(t - 3, Ordering);
  cells[3].fetch_max(t * 5 - 10, Ordering);
  // The threads pass their values along, so that nothing is lost.
  cells[5].fetch_add(cells[4].exchange(1, Ordering), Ordering);
  if (cells[6].compare_exchange(100, 7, Ordering)) cells[7].store(cells[6].load(Ordering) + 1, Ordering);
  if constexpr (__is_integral(T)) {
    cells[8].fetch_and(~(T{1} << t % 6), Ordering);
    cells[9].fetch_or(T{1} << t % 3, Ordering);
    cells[10].fetch_xor(t == 5 ? 1 : 0, Ordering);
  }
}
using enum AtomicScope;
using enum AtomicOrdering;
[[oxide::kernel]] constexpr auto contend_u32 = contend<std::uint32_t, Device, Relaxed>;
[[oxide::kernel]] constexpr auto contend_i32 = contend<std::int32_t, Block, Acquire>;
[[oxide::kernel]] constexpr auto contend_u64 = contend<std::uint64_t, System, Release>;
[[oxide::kernel]] constexpr auto contend_i64 = contend<std::int64_t, Device, SeqCst>;
[[oxide::kernel]] constexpr auto contend_f32 = contend<float, Block, AcqRel>;
[[oxide::kernel]] constexpr auto contend_f64 = contend<double, System, Relaxed>;
[[oxide::kernel]] constexpr auto contend_f16 = contend<f16, Block, Relaxed>;
[[oxide::kernel]] constexpr auto contend_bf16 = contend<bf16, Device, Relaxed>;

DeviceAtomicU32 tickets = 5;

[[oxide::kernel]]
void scatter_by_ticket(Slice<DeviceAtomicU32> out) {
  const auto ticket = tickets.fetch_add(1);
  threadfence_block();
  threadfence();
  threadfence_system();
  out[ticket - 5].store(ticket, Relaxed);
}
