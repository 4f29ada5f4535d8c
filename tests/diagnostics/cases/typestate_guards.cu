// Tensor memory and pipeline stages: each leak and late use, beside a legal near miss.
#include <oxide/device.hpp>
using namespace oxide;
using Slot = SharedArray<uint32_t, 1>;
using Tmem = TmemGuard<TmemReady, 512>;

[[oxide::device]] Tmem allocate(Slot& slot) { return TmemGuard<TmemUninit, 512>::from_static(slot).alloc(); }

[[oxide::device]] uint32_t freed_on_every_path(Slot& slot, bool early) {
  auto tmem = allocate(slot);
  const uint32_t address = tmem.address();
  if (early) {
    tmem.dealloc();
    return 0;
  }
  tmem.dealloc();
  allocate(slot).dealloc();
  return address;
}

[[oxide::device]] void leaked_by_return(Slot& slot, bool early) {
  auto tmem = allocate(slot);  // expected-note {{comes to life here}}
  if (early) return;           // expected-error {{'tmem' must be consumed}}
  tmem.dealloc();
}

[[oxide::device]] void never_allocated(Slot& slot) { auto uninit = TmemGuard<TmemUninit, 512>::from_static(slot); }

[[oxide::device]] uint32_t used_after_dealloc(Slot& slot) {
  auto tmem = allocate(slot);
  tmem.dealloc();         // expected-note {{consumed here}}
  return tmem.address();  // expected-error {{'tmem' is used after it was consumed}}
}

[[oxide::device]] void allocated_twice(Slot& slot) {
  auto uninit = TmemGuard<TmemUninit, 512>::from_static(slot);
  uninit.alloc().dealloc();  // expected-note {{consumed here}}
  uninit.alloc().dealloc();  // expected-error {{'uninit' is used after it was consumed}}
}

// expected-note@+1 {{comes to life here}}
[[oxide::device]] void takes_and_forgets([[oxide::consumes]] Tmem& tmem) {
  tmem.address();
}  // expected-error {{'tmem' must be consumed, but is still alive when the function ends here}}

using Ring = Pipeline<SharedTile<float, 32>, 2>;
using Source = TmaDescriptor<const float, 32>;

[[oxide::device]] float whole_life(Ring::Storage& storage, const Source& source, int turns) {
  auto ring = Ring::init(storage);
  float sum = 0;
  for (int turn = 0; turn < turns; ++turn) {
    if (ring.is_producer()) ring.produce().fill(tma_box(source, 32 * turn));
    if (!ring.is_consumer()) continue;
    auto stage = ring.consume();
    const auto& tile = stage.tile();
    sum += tile(0);
    stage.release();
  }
  ring.close();
  return sum;
}

[[oxide::device]] float read_after_release(Ring& ring) {
  auto stage = ring.consume();
  const auto& tile = stage.tile();
  stage.release();  // expected-note {{consumed here}}
  return tile(0);   // expected-error {{this refers into 'stage', which was consumed}}
}

[[oxide::device]] float never_released(Ring& ring) {
  return ring.consume().tile()(0);  // expected-error {{must be consumed, but is thrown away}}
}

[[oxide::device]] void never_filled(Ring& ring) {
  auto stage = ring.produce();  // expected-note {{comes to life here}}
}  // expected-error {{'stage' must be consumed}}

[[oxide::device]] void never_closed(Ring::Storage& storage) {
  auto ring = Ring::init(storage);  // expected-note {{comes to life here}}
}  // expected-error {{'ring' must be consumed}}

[[oxide::device]] void used_after_close(Ring& ring) {
  ring.close();              // expected-note {{consumed here}}
  ring.consume().release();  // expected-error {{'ring' is used after it was consumed}}
}
