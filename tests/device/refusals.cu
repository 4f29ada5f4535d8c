// Misuse that the library's own types refuse, each beside what they accept.
#include <oxide/device.hpp>
using namespace oxide;

template <class From, class To>
concept Fits = requires(From from, To to) { to.get_mut(from); };
static_assert(Fits<MaybeIndex<Index2D<8>>, DisjointSlice<int, Index2D<8>>>);
static_assert(!Fits<MaybeIndex<Index2D<8>>, DisjointSlice<int, Index2D<4>>>);
static_assert(!Fits<std::size_t, DisjointSlice<int>>);
static_assert(!__is_constructible(ThreadIndex<>, std::size_t) && !__is_assignable(ThreadIndex<>&, ThreadIndex<>));

static_assert(!__is_constructible(Slice<int>, int*, std::size_t));
static_assert(!__is_constructible(Slice<int>, Slice<const int>));

using Ring = Pipeline<SharedTile<float, 4, 4>, 2>;
template <class... Types>
constexpr bool kNoneCopies = (!__is_constructible(Types, const Types&) && ...);
static_assert(kNoneCopies<SharedArray<int, 1>, DeviceAtomicU32, ManagedBarrier<Ready>, BarrierToken, Ring,
                          Ring::FullStage, Ring::EmptyStage, TmemGuard<TmemReady, 32>>);

[[oxide::device]] void formats(std::size_t size, bf16 half) {
  gpu_printf("%d%% %5.2f %llu %s %c\n", 1, half, size, "text", 'c');
  gpu_printf("%d %d", 1);  // expected-error {{not a constant expression}}
  gpu_printf("%d", 1, 2);  // expected-error {{not a constant expression}}
  gpu_printf("%d", size);  // expected-error {{not a constant expression}}
  gpu_printf("%s", 1);     // expected-error {{not a constant expression}}
  gpu_printf("%n", 1);     // expected-error {{not a constant expression}}
  gpu_printf("%", 1);      // expected-error {{not a constant expression}}
}

[[oxide::device]] void states(ManagedBarrier<Uninit>& uninit, ManagedBarrier<Ready>& ready,
                              ManagedBarrier<Invalidated>& invalidated, TmemGuard<TmemUninit, 32>& unallocated,
                              Ring::FullStage& stage) {
  ready.arrive();
  uninit.arrive();        // expected-error {{constraints not satisfied}}
  uninit.inval();         // expected-error {{constraints not satisfied}}
  ready.init(1);          // expected-error {{constraints not satisfied}}
  invalidated.arrive();   // expected-error {{constraints not satisfied}}
  unallocated.dealloc();  // expected-error {{no member named 'dealloc'}}
  stage.tile()[0] = 1;    // expected-error {{returns a const value}}
}

[[oxide::device]] void boxes(const TmaDescriptor<const float, 4, 2>& tensor, SharedTile<float, 4, 2>& fits,
                             SharedTile<float, 4, 1>& small, SharedArray<float, 8>& misaligned,
                             ManagedBarrier<Ready>& barrier, Ring::EmptyStage& stage) {
  cp_async_bulk_tensor_2d_g2s(fits, tensor, 0, 0, barrier);
  cp_async_bulk_tensor_2d_s2g(fits, tensor, 0, 0);  // expected-error {{no matching function}}
  // expected-error@*:* 2 {{a SharedTile with the descriptor's arguments}}
  cp_async_bulk_tensor_2d_g2s(small, tensor, 0, 0, barrier);
  cp_async_bulk_tensor_2d_g2s(misaligned, tensor, 0, 0, barrier);
  // expected-error@*:* {{give the descriptor the tile's arguments}}
  stage.fill(tma_box(tensor, 0, 0));
}
