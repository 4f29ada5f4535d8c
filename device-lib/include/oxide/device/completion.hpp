// Waiting for one asynchronous instruction that reports to a barrier.
#pragma once

#include <oxide/device/barrier.hpp>

namespace oxide::detail {

/// Gives `start` a fresh barrier that expects one arrival, and waits for it. Only the block's first thread calls it.
template <class Start>
OXIDE_INLINE void await_completion(Start start) {
  static SharedArray<Barrier, 1> storage;
  [[oxide::unsafe("no other thread reaches this barrier")]] { primitive::mbarrier_init(&storage, 1); }
  start(&storage);
  [[oxide::unsafe("no other thread reaches this barrier")]] {
    primitive::mbarrier_wait_parity(&storage, 0);
    primitive::mbarrier_inval(&storage);
  }
}

}  // namespace oxide::detail
