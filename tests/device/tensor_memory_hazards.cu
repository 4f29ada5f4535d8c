// Hazards on tensor memory. samples/tcgen05_gemm is the near miss.
#include <oxide/device.hpp>
using namespace oxide;

[[oxide::device]] auto allocate() {
  static SharedArray<std::uint32_t, 1> slot;
  return TmemGuard<TmemUninit, 32>::from_static(slot).alloc();
}

[[oxide::device]] void multiply(const TmemGuard<TmemReady, 32>& tmem) {
  static SharedTile<Swizzled<f16>, 16, 128> tile;
  tmem.mma(make_smem_desc<128>(tile, 0), make_smem_desc<16>(tile, 0));
}

[[oxide::kernel, oxide::block(128)]]
void load_before_commit() {
  auto tmem = allocate();
  multiply(tmem);
  thread::sync_threads();
  tmem.load<1>(0);  // expected-error {{oxide-race}}
  tmem.commit();
  tmem.dealloc();
}

[[oxide::kernel, oxide::block(128)]]
void multiply_during_load() {
  auto tmem = allocate();
  tmem.load<1>(0);  // expected-error {{oxide-race}}
  multiply(tmem);
  tmem.commit();
  tmem.dealloc();
}
