// Cluster launch control: a running block takes over the work of one that has not started.
#pragma once

#include <oxide/device/completion.hpp>

namespace oxide::clc {

/// The answer to a request.
class [[oxide::target("sm_100")]] Response {
 public:
  /// Asks to cancel a block, or a cluster, of this launch. The whole block calls it, and it is a block barrier.
  /// After a refusal it asks no more, and neither may any other `Response`.
  OXIDE_INLINE bool try_cancel() {
    if (refused_) return false;
    primitive::sequenced(primitive::kAsksToCancel);
    static SharedArray<CuSimd<std::uint64_t, 2>, 1> answer;
    thread::sync_threads();
    if (primitive::flat_thread_index() == 0) {
      primitive::writes(&answer, sizeof(answer));
      detail::await_completion([](void* barrier) {
        [[oxide::unsafe("the marker above is its footprint")]] {
          primitive::mbarrier_arrive_expect_tx(barrier, sizeof(answer));
          asm volatile("clusterlaunchcontrol.try_cancel.async.shared::cta.mbarrier::complete_tx::bytes.b128 [%0], [%1];"
                       :
                       : "r"(detail::shared_address(&answer)), "r"(detail::shared_address(barrier))
                       : "memory");
        }
      });
      decode(answer[0]);
    }
    thread::sync_threads();
    first_block_ = decoded()[0];
    // Constants on each way let the prover follow a refusal through the caller's branches.
    if (first_block_.w() != 0) return canceled_ = true;
    primitive::sequenced(primitive::kIsRefused);
    refused_ = true;
    return canceled_ = false;
  }

  OXIDE_INLINE bool is_canceled() const { return canceled_; }

  // The index of the cancelled block, or of its cluster's first. They trap unless `is_canceled()`.
  OXIDE_INLINE std::uint32_t blockIdx_x() const { return first_block().x(); }
  OXIDE_INLINE std::uint32_t blockIdx_y() const { return first_block().y(); }
  OXIDE_INLINE std::uint32_t blockIdx_z() const { return first_block().z(); }

 private:
  /// x, y, z, and whether a block was cancelled.
  using Decoded = CuSimd<std::uint32_t, 4>;

  /// The first thread decodes for all, so that the prover sees the whole block take the same branches.
  OXIDE_INLINE static SharedArray<Decoded, 1>& decoded() {
    static SharedArray<Decoded, 1> shared;
    return shared;
  }

  OXIDE_INLINE static void decode(CuSimd<std::uint64_t, 2> answer) {
    Decoded fields{};
    [[oxide::unsafe("it touches only registers")]] {
      asm("{ .reg .b128 answer; .reg .pred canceled;\n"
          "mov.b128 answer, {%4, %5};\n"
          "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 canceled, answer;\n"
          "@canceled clusterlaunchcontrol.query_cancel.get_first_ctaid.v4.b32.b128 {%0, %1, %2, _}, answer;\n"
          "selp.b32 %3, 1, 0, canceled; }"
          : "+r"(fields.lanes[0]), "+r"(fields.lanes[1]), "+r"(fields.lanes[2]), "=r"(fields.lanes[3])
          : "l"(answer.lanes[0]), "l"(answer.lanes[1]));
    }
    decoded()[0] = fields;
  }

  OXIDE_INLINE Decoded first_block() const {
    primitive::check(canceled_);
    return first_block_;
  }

  Decoded first_block_{};
  bool canceled_ = false;
  bool refused_ = false;
};

}  // namespace oxide::clc
