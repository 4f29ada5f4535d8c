// Each illegal step in the life of a barrier and its tokens, beside a legal one.
#include <oxide/device.hpp>
using namespace oxide;
using Storage = SharedArray<Barrier, 1>;

[[oxide::device]] void whole_life_twice() {
  static Storage storage;
  for (int life = 0; life < 2; ++life) {
    auto uninit = TmaBarrierHandle<Uninit>::from_static(storage);
    auto bar = uninit.init(128);
    for (int phase = 0; phase < 3; ++phase) {
      auto token = bar.arrive();
      bar.wait(token);
      bar.wait(bar.arrive_expect_tx(16));
    }
    bar.inval();
  }
}

[[oxide::device]] void may_end_ready(Storage& storage) {
  auto bar = ManagedBarrier<Uninit>::from_static(storage).init(128);
  bar.arrive();
}

[[oxide::device]] void init_twice(Storage& storage) {
  auto uninit = ManagedBarrier<Uninit>::from_static(storage);
  auto bar = uninit.init(128);    // expected-note {{consumed here}}
  auto again = uninit.init(128);  // expected-error {{'uninit' is used after it was consumed [oxide-typestate]}}
}

[[oxide::device]] void arrive_after_inval(ManagedBarrier<Ready>& bar) {
  bar.inval();   // expected-note {{consumed here}}
  bar.arrive();  // expected-error {{'bar' is used after it was consumed}}
}

[[oxide::device]] void wait_after_inval(ManagedBarrier<Ready>& bar) {
  auto token = bar.arrive();
  bar.inval();      // expected-note {{consumed here}}
  bar.wait(token);  // expected-error {{'bar' is used after it was consumed}}
}

[[oxide::device]] void inval_twice(ManagedBarrier<Ready>& bar, bool early) {
  if (early) bar.inval();  // expected-note {{on some paths}}
  bar.inval();             // expected-error {{may have been consumed}}
}

[[oxide::device]] void token_reused(ManagedBarrier<Ready>& bar) {
  auto token = bar.arrive();
  // expected-error@+2 {{'token' is used after it may have been consumed}}
  // expected-note@+1 {{in an earlier turn of the loop}}
  for (int turn = 0; turn < 2; ++turn) bar.wait(token);
}

[[oxide::device]] void claimed_twice() {
  static Storage storage, other;
  auto first = ManagedBarrier<Uninit>::from_static(storage).init(128);  // expected-note {{first claimed here}}
  auto beside = ManagedBarrier<Uninit>::from_static(other).init(128);
  beside.inval();
  // expected-error@+1 {{'storage' is claimed again while it is still in use}}
  auto second = ManagedBarrier<Uninit>::from_static(storage);
}

[[oxide::device]] void claimed_in_every_turn(int turns) {
  static Storage storage;
  for (int turn = 0; turn < turns; ++turn) {
    // expected-error@+2 {{'storage' is claimed again while it may still be in use}}
    // expected-note@+1 {{claimed here before, and not given up}}
    auto bar = ManagedBarrier<Uninit>::from_static(storage).init(128);
  }
}

[[oxide::device]] ManagedBarrier<Ready> make(Storage& storage) {
  auto bar = ManagedBarrier<Uninit>::from_static(storage).init(128);
  return bar;
}
[[oxide::device]] void retire(ManagedBarrier<Ready>& bar) { bar.inval(); }

[[oxide::device]] void claimed_through_helpers() {
  static Storage storages[2];
  auto first = make(storages[0]);
  auto second = make(storages[1]);  // expected-note {{first claimed here}}
  retire(first);
  auto third = make(storages[0]);
  auto fourth = make(storages[1]);  // expected-error {{'storages[1]' is claimed again}}
}
