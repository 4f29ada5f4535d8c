#include <oxide/device.hpp>
using namespace oxide;

[[oxide::kernel]] void unchecked(DisjointSlice<float> out, int n) {
  out.get_unchecked_mut(0) = 1;  // expected-error {{'get_unchecked_mut' is unchecked, so it must stand in an [[oxide::unsafe("reason")]] region [oxide-unsafe]}}
  asm("exit;");                  // expected-error {{inline assembly is unchecked}}
  __builtin_assume(n > 0);       // expected-error {{'__builtin_assume' is unchecked}}
  [[assume(n > 1)]];             // expected-error {{'assume' is unchecked}} expected-warning 0-1 {{C++23}}
  if (n < 0) __builtin_unreachable();  // expected-error {{'__builtin_unreachable' is unchecked}}
  primitive::guarded(&n, 4);           // expected-error {{'guarded' is unchecked}}
  detail::SliceFactory::make(&n, 9);   // expected-error {{'make' is unchecked}}
}

[[oxide::device]] void only_trusted(DisjointSlice<float> out) { out.get_unchecked_mut(0) = 1; }
[[oxide::device]] void both_ways(DisjointSlice<float> out) {
  out.get_unchecked_mut(0) = 1;  // expected-error {{is unchecked}}
}
[[oxide::device]] void never_called(DisjointSlice<float> out) {
  out.get_unchecked_mut(0) = 1;  // expected-error {{is unchecked}}
}
[[oxide::device, oxide::needs_unsafe]] void raw(DisjointSlice<float> out) { out.get_unchecked_mut(0) = 1; }
[[oxide::device, oxide::unsafe("its callers need none")]] void wrapped(DisjointSlice<float> out) { raw(out); }

[[oxide::kernel]] void regions(DisjointSlice<float> out) {
  [[oxide::unsafe("a statement")]] only_trusted(out);
  [[oxide::unsafe("a declaration")]] float& first = out.get_unchecked_mut(0);
  [[oxide::unsafe("a block")]] {
    both_ways(out);
    raw(out);
  }
  wrapped(out);
  both_ways(out);
  raw(out);                             // expected-error {{'raw' is unchecked}}
  [&] { out.get_unchecked_mut(1); }();  // expected-error {{is unchecked}}
}

[[oxide::kernel, oxide::unsafe("all of it")]] void whole(DisjointSlice<float> out) { out.get_unchecked_mut(0) = 1; }

[[oxide::device]] void renamed(int) asm("other");
[[oxide::kernel]] void by_another_name() {
  renamed(1);  // expected-error {{'renamed', which has an assembler name, is unchecked}}
}

namespace oxide::primitive {
[[oxide::device]] void check_bounds(int, int);  // expected-error {{a declaration in 'oxide::primitive' is unchecked}}
}
