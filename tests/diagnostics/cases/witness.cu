#include <bit>
#include <oxide/device.hpp>
using namespace oxide;
using Index = ThreadIndex<Index1D>;

[[oxide::device]] void set(DisjointSlice<float> out, const Index& index) {
  if (auto slot = out.get_mut(index)) *slot = 1;
}
[[oxide::kernel]] void reused(DisjointSlice<float> first, DisjointSlice<float> second) {
  const Index index = thread::index_1d();
  const Index copy = index;
  set(first, index);
  set(second, copy);
}

[[oxide::kernel]] void forged(DisjointSlice<float> out) {
  std::size_t zero = 0;
  set(out, std::bit_cast<Index>(zero));        // expected-error {{forges a witness from bits; only the functions of 'oxide::thread' make one [oxide-witness]}}
  set(out, reinterpret_cast<Index&>(zero));    // expected-error {{this cast forges a witness}}
  set(out, *(Index*)&zero);                    // expected-error {{this cast forges a witness}}
}

[[oxide::kernel]] void altered(DisjointSlice<float> out) {
  Index index = thread::index_1d();
  std::size_t zero = 0;
  reinterpret_cast<std::size_t&>(index) = 0;  // expected-error {{lets a witness be altered}}
  __builtin_memcpy(&zero, &index, 8);
  __builtin_memcpy(&index, &zero, 8);  // expected-error {{lets a witness be altered}}
}

[[oxide::kernel]] void from_the_host(Index index) {}  // expected-error {{is a witness, which only its own thread can make [oxide-witness]}}
[[oxide::kernel]] void stored(Slice<Index> indices) {}  // expected-error {{would share a witness between threads}}

union Pun {
  Index index;  // expected-error {{a witness in a union}}
  std::size_t bits;
};

[[oxide::kernel]] void other_stride(DisjointSlice<float, Index2D<64>> out) {
  // expected-error@+2 {{no matching member function for call to 'get_mut'}}
  // expected-note@* 1+ {{candidate function not viable}}
  out.get_mut(thread::index_2d<32>());
}
