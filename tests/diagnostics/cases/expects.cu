#include <oxide/device.hpp>
using namespace oxide;

[[oxide::kernel]] void unreadable(Slice<const int> data, int n, float scale) {
  expects(n > 0 && data.len() % 4 == 0);
  expects(data[0] > 0);                // expected-error {{the launcher cannot check this}}
  expects(scale > 0);                  // expected-error {{the launcher cannot check this}}
  expects((n & 3) == 0);               // expected-error {{the launcher cannot check this}}
  expects(thread::threadIdx_x() < 4);  // expected-error {{the launcher cannot check this}}
  int changed = n;
  expects(changed > 1);  // expected-error {{the launcher cannot check this}}
}

constexpr int endless(int n) { return endless(n + 1); }  // expected-warning 0-1 {{will call itself}}
[[oxide::kernel]] void recursive(int n) {
  expects(endless(n) > 0);  // expected-error {{the launcher cannot check this}}
}

[[oxide::kernel]] void conditional(int n) {
  if (n > 0) expects(n < 8);  // expected-error {{must stand at the top of an oxide kernel}}
}

[[oxide::device]] void helper(int n) {
  expects(n > 0);  // expected-error {{must stand at the top of an oxide kernel}}
}
