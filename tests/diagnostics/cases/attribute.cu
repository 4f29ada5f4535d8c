#include <oxide/device.hpp>
using namespace oxide;

constexpr int kThreads = 128;
enum { kRows = 4 };
int not_constant = 4;

[[oxide::kernel, oxide::block(kThreads), oxide::launch_bounds(kThreads * 2, 2)]] void names() {}
[[oxide::kernel, oxide::block(kThreads / kRows, kRows), oxide::cluster_launch(2, 1, 1)]] void arithmetic() {}

// expected-error@+1 {{'block' must be written 'oxide::block' [oxide-attribute]}}
[[oxide::kernel, block(32)]] void unscoped() {}
// expected-error@+1 {{'oxide::block' takes from 1 to 3 arguments}}
[[oxide::kernel, oxide::block]] void no_arguments() {}
// expected-error@+1 {{'oxide::launch_bounds' takes from 1 to 2 arguments}}
[[oxide::kernel, oxide::launch_bounds(1, 2, 3)]] void too_many() {}
// expected-error@+1 {{'oxide::kernel' takes no arguments}}
[[oxide::kernel(1)]] void needless() {}
// expected-error@+1 {{'oxide::block' takes integer constants}}
[[oxide::kernel, oxide::block(not_constant)]] void variable() {}
// expected-error@+1 {{'oxide::block' takes integer constants}}
[[oxide::kernel, oxide::block(undeclared)]] void unknown() {}
// expected-error@+1 {{'oxide::launch_bounds' takes integer constants}}
[[oxide::kernel, oxide::launch_bounds("256")]] void text() {}
// expected-error@+1 {{takes a value from 1 to 1024 here, not 0}}
[[oxide::kernel, oxide::block(0)]] void empty() {}
// expected-error@+1 {{takes a value from 1 to 64 here, not 65}}
[[oxide::kernel, oxide::block(1, 1, 65)]] void deep() {}
// expected-error@+1 {{asks for 2048 threads, and a block holds at most 1024}}
[[oxide::kernel, oxide::block(64, 32)]] void wide() {}
// expected-error@+1 {{asks for 256 threads, and 'oxide::launch_bounds' allows 128}}
[[oxide::kernel, oxide::block(256), oxide::launch_bounds(128)]] void at_odds() {}
// expected-error@+1 {{asks for 32 blocks, and a cluster holds at most 16}}
[[oxide::kernel, oxide::cluster_launch(8, 4)]] void crowd() {}

[[oxide::kernel, oxide::block(32)]] void same_twice();
[[oxide::kernel, oxide::block(32, 1)]] void same_twice() {}
[[oxide::kernel, oxide::block(32)]] void differs();    // expected-error {{is given twice, with different values}}
[[oxide::kernel, oxide::block(64)]] void differs() {}  // expected-note {{the other is here}}

template <int Threads>
[[oxide::kernel, oxide::block(Threads)]] void sized() {}  // expected-error {{from 1 to 1024 here, not 4096}}
[[oxide::kernel]] constexpr auto fits = sized<64>;
[[oxide::kernel]] constexpr auto does_not_fit = sized<4096>;

template <class Tile>
[[oxide::kernel, oxide::block(Tile::kThreads)]] void tiled() {}  // expected-error {{takes integer constants}}
[[oxide::kernel]] constexpr auto no_such_member = tiled<int>;

[[oxide::kernel]] constexpr auto number = 3;         // expected-error {{'number' exports nothing}}
[[oxide::kernel]] struct {} object;                  // expected-error {{'oxide::kernel' applies only to a function}}
[[oxide::device, oxide::block(32)]] void helper();   // expected-error {{'oxide::block' applies only to a kernel}}
[[oxide::kernel, oxide::pure]] void not_helper() {}  // expected-error {{applies only to a device function}}
[[oxide::consumes]] void free_function();            // expected-error {{applies only to a non-static method}}
[[oxide::must_consume]] int counter;                 // expected-error {{applies only to a class}}

[[oxide::device]] void statements(int n) {
  [[oxide::unsafe]] n = 1;      // expected-error {{takes one string, which says why the code is safe}}
  [[oxide::unsafe("")]] n = 2;  // expected-error {{takes one string}}
  [[oxide::block(32)]] n = 3;   // expected-error {{applies only to a kernel}}
  if ([[oxide::unsafe("no")]] int m = n) n = m;  // expected-error {{cannot stand in a condition}}
}

[[oxide::kernel, oxide::cooperative]] void together() { grid::sync(); }
[[oxide::kernel]] void apart() {  // expected-note {{mark it 'oxide::cooperative'}}
  grid::sync();                   // expected-error {{a grid barrier needs a cooperative launch}}
}

[[oxide::device]] int declared(int);
// expected-error@+1 {{the definition of 'declared' must be marked 'oxide::device'}} expected-note@+1 {{mark it}}
int declared(int n) { return n; }
