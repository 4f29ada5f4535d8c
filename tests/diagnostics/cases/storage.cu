#include <oxide/device.hpp>
using namespace oxide;

using Tile = SharedArray<float, 32>;
struct Tiles {
  Tile left, right;
};

namespace inner {
static Tile in_namespace;
DeviceAtomicU32 counter;
Constant<float[4]> weights;

[[oxide::device]] float placed() {
  static Tile one, several[2];
  static Tiles both;
  counter.fetch_add(1, AtomicOrdering::Relaxed);
  return one[0] + several[1][0] + both.left[0] + in_namespace[0] + weights[0];
}
}  // namespace inner

[[oxide::device]] void misplaced(const Tile& by_reference) {
  Tile local;           // expected-error {{'local' is shared memory, so it must be 'static'}} expected-note {{make it static}}
  Tiles in_struct;      // expected-error {{must be 'static'}} expected-note {{make it static}}
  static Tile zeros{};  // expected-error {{cannot have an initial value}}
  Tile()[0] = 1;        // expected-error {{must be declared as a 'static' variable}}
  static Constant<int> inside;  // expected-error {{'inside' is constant memory}}
}

[[oxide::device]] void by_value(Tile tile);  // expected-error {{must be passed by reference}}

void on_the_host() {
  static Tile tile;  // expected-error {{must be a plain 'static' in device code or in a namespace}}
}
