// target: sm_80
#include <oxide/device.hpp>
using namespace oxide;

[[oxide::device, oxide::target("sm_80")]] void ampere() {}
[[oxide::device, oxide::target("sm_90a")]] void hopper() {}
[[oxide::device, oxide::target("hopper")]] void unnamed() {}  // expected-error {{takes an architecture in quotes}}

[[oxide::kernel]] void fits() { ampere(); }

[[oxide::kernel]] void too_new() {
  cluster::cluster_sync();  // expected-error {{needs sm_90 or later, and the target is sm_80; pass --arch=sm_90 to oxide, or --cuda-gpu-arch=sm_90 to clang++ [oxide-arch]}}
  cluster::block_rank();
  hopper();  // expected-error {{'hopper' needs sm_90a, and the target is sm_80}}
}

[[oxide::device]] void helper() {
  static SharedArray<Barrier, 1> storage;
  ManagedBarrier<Uninit>::from_static(storage);  // expected-error {{'ManagedBarrier' needs sm_90 or later}}
}
[[oxide::kernel]] void through_helper() { helper(); }
[[oxide::kernel]] void through_it_again() { helper(); }

[[oxide::kernel, oxide::cluster_launch(2)]] void clustered() {}  // expected-error {{'oxide::cluster_launch' needs sm_90}}

[[oxide::kernel]] void discarded() {
  if constexpr (false) hopper();
}
