#include <oxide/device.hpp>

[[oxide::kernel]] void checked(int n) {}
template <class T>
[[oxide::kernel]] void generic(T value) {}
[[oxide::kernel]] constexpr auto exported = generic<float>;
__attribute__((global)) void plain(int n) {}

void host() {
  checked<<<1, 32>>>(1);   // expected-error-re {{'<<<>>>' does not check the contract of kernel 'checked'{{.*}} [oxide-launch]}}
  generic<<<1, 32>>>(1);   // expected-error {{does not check the contract of kernel 'generic'}}
  exported<<<1, 32>>>(1);  // expected-error {{does not check the contract of kernel 'generic'}}
  auto* pointer = &checked;
  pointer<<<1, 32>>>(1);  // expected-error {{does not check the contract of kernel 'checked'}}
  [[oxide::unsafe("any shape will do")]] checked<<<1, 32>>>(1);
  plain<<<1, 32>>>(1);
}
