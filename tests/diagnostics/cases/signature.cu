#include <oxide/device.hpp>
using namespace oxide;

enum class Mode : unsigned char { Fast };
struct Plain {
  int sizes[3];
  Mode mode;
  Slice<const float> weights;
};
[[oxide::kernel]] void accepted(Plain, bool, double, MdSlice<float, 2>, Slice<DeviceAtomicU32>) {}

[[oxide::kernel]] int result() { return 0; }   // expected-error {{must return 'void', not 'int'; write results to a slice [oxide-signature]}}
[[oxide::kernel]] void pointer(float* out) {}     // expected-error {{parameter 'out' of kernel 'pointer' is a raw pointer}}
[[oxide::kernel]] void array(float out[4]) {}     // expected-error {{is a raw pointer}}
[[oxide::kernel]] void reference(const int&);     // expected-error {{parameter 1 of kernel 'reference' is a reference}}
[[oxide::kernel]] void callback(void (*f)()) {}   // expected-error {{is a pointer to a function or a member}}
[[oxide::kernel]] void wide(Slice<long double> x) {}          // expected-error {{made of 'long double'}}
[[oxide::kernel]] void shared(SharedArray<int, 4> tile) {}    // expected-error {{is shared memory}}
[[oxide::kernel]] void private_copy(DeviceAtomicU32 count) {}  // expected-error {{is an atomic}}

struct Base {
  const char* names[2];  // expected-note {{in this member}}
};
struct Derived : Base {};
[[oxide::kernel]] void nested(Derived value) {}  // expected-error {{holds a raw pointer}}

union Pun {
  Slice<float> slice;  // expected-note {{in this member}}
  long words[2];
};
[[oxide::kernel]] void punned(Pun pun) {}  // expected-error {{holds a slice in a union}}

struct Counted {
  [[oxide::device]] Counted(const Counted&) {}
};
// NOLINTNEXTLINE(performance-unnecessary-value-param)
[[oxide::kernel]] void copied(Counted value) {}  // expected-error {{not trivially copyable}}

struct Huge {
  char bytes[40000];
};
[[oxide::kernel]] void huge(Huge value) {}  // expected-error {{takes 40000 bytes of arguments, and the limit is 32764}}

struct Owner {
  [[oxide::kernel]] static void fine() {}
  [[oxide::kernel]] void method() {}  // expected-error {{cannot be a non-static member}}
};

template <class T>
[[oxide::kernel]] void generic(T value) {}  // expected-error {{is a raw pointer}} expected-error {{holds a reference}}
[[oxide::kernel]] constexpr auto of_int = generic<int>;
[[oxide::kernel]] constexpr auto of_pointer = generic<int*>;

void host(int n) {
  auto by_value = [n] { return n; };
  auto by_reference = [&n] { return n; };  // expected-note {{captured here}}
  [[maybe_unused]] auto first = generic<decltype(by_value)>;
  [[maybe_unused]] auto second = generic<decltype(by_reference)>;
}
