// Where the prover's findings stand, and what an unsafe region covers. tests/prover tests the proofs themselves.
#include <oxide/device.hpp>
using namespace oxide;
// expected-note@* 0+ {{thread}}
// expected-note@* 0+ {{this happens with}}

[[oxide::device]] void clear_first(Slice<float> out) {
  out[0] = 0;  // expected-error-re {{data race on 'out' in kernel 'in_helper'{{.*}} [oxide-race]}}
}
[[oxide::kernel]] void in_helper(Slice<float> out) {
  clear_first(out);  // expected-note {{'clear_first' is called here}}
}

[[oxide::kernel]] void covered(Slice<float> out, int n) {
  [[oxide::unsafe("a statement")]] out[0] = 1;
  [[oxide::unsafe("a callee")]] clear_first(out);
  [[oxide::unsafe("a declaration")]] const float old = out[1]++;
  [[oxide::unsafe("a loop")]] for (int i = 0; i < n; ++i) out[i] = old;
}

#define TRUSTED_THEN_NOT(first, second)       \
  [[oxide::unsafe("only this")]] (first)[0] = 1; \
  (second)[0] = 2
[[oxide::kernel]] void in_one_macro(Slice<float> trusted, Slice<float> checked) {
  TRUSTED_THEN_NOT(trusted, checked);  // expected-error {{data race on 'checked'}}
}

[[oxide::kernel]] void left_by_a_jump(Slice<float> trusted, Slice<float> checked, int n) {
  for (int i = 0; i < n; ++i) {
    [[oxide::unsafe("only this")]] {
      trusted[0] = 1;
      break;
    }
  }
  checked[0] = 2;  // expected-error {{data race on 'checked'}}
}

[[oxide::kernel]] void after_a_declaration(Slice<float> trusted, Slice<float> checked) {
  [[oxide::unsafe("only this")]] const float old = trusted[0]++;
  checked[0] = old;  // expected-error {{data race on 'checked'}}
}

[[oxide::kernel, oxide::block(64)]] void barrier_in_unsafe() {
  [[oxide::unsafe("does not cover barriers")]] {
    if (thread::threadIdx_x() < 8) thread::sync_threads();  // expected-error {{[oxide-divergent-barrier]}}
  }
}

[[oxide::device, oxide::convergent]] int together(int x) { return x + 1; }  // expected-error {{[oxide-divergent-warp]}}
[[oxide::kernel, oxide::block(64)]] void convergent_calls() {
  if (warp::warp_id() == 0) together(1);
  if (thread::threadIdx_x() < 8) together(2);  // expected-note {{'together' is called here}}
}

[[oxide::kernel]] void unsatisfiable(int n) {
  expects(2 * n == 1);  // expected-error {{[oxide-attribute]}}
}
