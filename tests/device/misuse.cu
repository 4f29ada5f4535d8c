// Misuse of the library's guards that the plugin refuses. The samples and the other tests are the legal near misses.
#include <oxide/device.hpp>
using namespace oxide;

using Tensor = TmaDescriptor<const float, 32>;
using Ring = Pipeline<SharedTile<float, 32>, 2>;

[[oxide::device]] void never_closed(Ring::Storage& storage) {
  auto ring = Ring::init(storage);
}  // expected-error {{oxide-typestate}}

[[oxide::device]] void used_after_close(Ring::Storage& storage) {
  auto ring = Ring::init(storage);
  ring.close();
  ring.consume().release();  // expected-error {{oxide-typestate}}
}

[[oxide::device]] void two_on_one_storage(Ring::Storage& storage) {
  auto first = Ring::init(storage);
  auto second = Ring::init(storage);  // expected-error {{oxide-typestate}}
  second.close();
  first.close();
}

[[oxide::device]] void never_filled(Ring& ring) { auto stage = ring.produce(); }  // expected-error {{oxide-typestate}}

[[oxide::device]] void filled_twice(Ring& ring, const Tensor& tensor) {
  auto stage = ring.produce();
  stage.fill(tma_box(tensor, 0));
  stage.fill(tma_box(tensor, 0));  // expected-error {{oxide-typestate}}
}

[[oxide::device]] void released_on_one_path(Ring& ring, bool release) {
  auto stage = ring.consume();
  if (release) stage.release();
}  // expected-error {{oxide-typestate}}

[[oxide::device]] void released_twice(Ring& ring) {
  auto stage = ring.consume();
  stage.release();
  stage.release();  // expected-error {{oxide-typestate}}
}

[[oxide::device]] float read_after_release(Ring& ring) {
  auto stage = ring.consume();
  const auto& tile = stage.tile();
  stage.release();
  return tile[0];  // expected-error {{oxide-typestate}}
}

[[oxide::device]] void never_deallocated(SharedArray<std::uint32_t, 1>& slot) {
  auto tmem = TmemGuard<TmemUninit, 32>::from_static(slot).alloc();
}  // expected-error {{oxide-typestate}}

[[oxide::device]] void loaded_after_dealloc(SharedArray<std::uint32_t, 1>& slot) {
  auto tmem = TmemGuard<TmemUninit, 32>::from_static(slot).alloc();
  tmem.dealloc();
  tmem.load<1>(0);  // expected-error {{oxide-typestate}}
}

[[oxide::device]] void token_used_twice(const ManagedBarrier<Ready>& barrier) {
  auto token = barrier.arrive();
  barrier.wait(token);
  barrier.wait(token);  // expected-error {{oxide-typestate}}
}
