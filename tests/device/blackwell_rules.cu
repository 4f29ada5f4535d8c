// Orders of Blackwell's instructions that the PTX manual leaves undefined, each beside a near miss.
#include <oxide/device.hpp>
using namespace oxide;

[[oxide::kernel, oxide::block(32)]]
void second_response() {
  clc::Response first, second;
  while (first.try_cancel()) {
  }
  second.try_cancel();  // expected-error {{asks no more after a refusal}}
}

[[oxide::kernel, oxide::block(32)]]
void copied_response() {
  clc::Response response;
  clc::Response copy = response;
  response.try_cancel();
  copy.try_cancel();  // expected-error {{asks no more after a refusal}}
}

[[oxide::kernel, oxide::block(32)]]
void new_response_in_each_round(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    clc::Response().try_cancel();  // expected-error {{asks no more after a refusal}}
  }
}

[[oxide::kernel, oxide::block(32)]]
void new_responses_until_a_refusal() {
  for (;;) {
    clc::Response response;
    response.try_cancel();
    if (!response.is_canceled()) break;
  }
}

[[oxide::kernel, oxide::block(32)]]
void one_response_asked_on(int rounds) {
  clc::Response response;
  for (int round = 0; round < rounds; ++round) response.try_cancel();
  while (response.try_cancel()) {
  }
}

template <std::uint32_t Columns>
[[oxide::device]] void use_columns() {
  static SharedArray<std::uint32_t, 1> slot;
  // expected-error@+1 2 {{no larger than the last}}
  TmemGuard<TmemUninit, Columns>::from_static(slot).alloc().dealloc();
}

[[oxide::kernel, oxide::block(128)]]
void growing_allocation() {
  use_columns<32>();
  use_columns<64>();
}

[[oxide::kernel, oxide::block(128)]]
void allocation_that_grows_in_the_next_round(int rounds) {
  for (int round = 0; round < rounds; ++round) {
    use_columns<128>();
    use_columns<32>();
  }
}

[[oxide::kernel, oxide::block(128)]]
void shrinking_allocations(bool is_small) {
  if (is_small) {
    use_columns<64>();
  } else {
    use_columns<256>();
  }
  use_columns<64>();
  use_columns<32>();
}
