#include "cpu/requests.hpp"

#include <cstdio>

#include "cpu/async_copies.hpp"
#include "cpu/barriers.hpp"
#include "cpu/grid.hpp"
#include "cpu/mbarriers.hpp"
#include "cpu/print.hpp"
#include "cpu/reports.hpp"
#include "cpu/rounding.hpp"
#include "cpu/sanitizer.hpp"
#include "cpu/warps.hpp"

namespace oxide::cpu {
namespace {

Fault bounds_fault(const Thread& thread) {
  const std::uint64_t index = thread.operands[0], length = thread.operands[1];
  Fault fault = report(Fault::Kind::Bounds, thread,
                       "index " + std::to_string(index) + " is out of bounds for length " + std::to_string(length));
  fault.index = index;
  fault.length = length;
  return fault;
}

std::uint64_t print(const Thread& thread) {
  const Printed printed = format_message(pointer_operand<const char>(thread, 0), pointer_operand(thread, 1));
  std::fwrite(printed.text.data(), 1, printed.text.size(), stdout);
  std::fflush(stdout);
  return printed.arguments;
}

std::uint64_t rounded(const std::uint64_t* operands) {
  return round(static_cast<Rounded>(operands[0]), static_cast<Rounding>(operands[1]), operands[2] != 0,
               {operands[3], operands[4], operands[5]});
}

void dispatch(Thread& thread) {
  Grid& grid = grid_of(thread);
  switch (thread.site->request) {
    case Request::FailBounds:
      throw bounds_fault(thread);
    case Request::FailAssertion:
      throw report(Fault::Kind::Assertion, thread, "assertion failed");
    case Request::Trap:
      throw report(Fault::Kind::Trap, thread, "trap");
    case Request::StackOverflow:
      throw report(Fault::Kind::Trap, thread, "stack overflow");
    case Request::Print:
      thread.result = print(thread);
      return;
    case Request::Round:
      thread.result = rounded(thread.operands);
      return;
    case Request::Poll:
      return grid.poll(thread);
    case Request::BlockBarrier:
      return sync_block(thread);
    case Request::NamedBarrierSync:
    case Request::NamedBarrierArrive:
      return arrive_at_named_barrier(thread);
    case Request::ClusterSync:
      return sync_cluster(thread);
    case Request::GridSync:
      return sync_grid(thread);
    case Request::Converged:
      return converge(thread);
    case Request::WarpSync:
    case Request::Shuffle:
    case Request::Vote:
    case Request::Match:
    case Request::WarpReduce:
    case Request::ActiveMask:
      return join_warp_operation(thread);
    case Request::CopyAsync:
      return copy_async(thread);
    case Request::AsyncCommit:
      return grid.sanitizer()->order().commit(thread, thread.operands[0]);
    case Request::AsyncWait:
      return grid.sanitizer()->order().wait(thread, thread.operands[0], thread.operands[1]);
    case Request::MapSharedRank:
      thread.result = reinterpret_cast<std::uintptr_t>(
          map_shared_rank(thread, pointer_operand(thread, 0), static_cast<std::uint32_t>(thread.operands[1])));
      return;
    case Request::MbarrierInit:
      return init_mbarrier(thread);
    case Request::MbarrierInval:
      return invalidate_mbarrier(thread);
    case Request::MbarrierArrive:
    case Request::MbarrierArriveExpectTx:
    case Request::MbarrierArriveRemote:
      return arrive_at_mbarrier(thread);
    case Request::MbarrierWait:
    case Request::MbarrierWaitParity:
      return wait_for_mbarrier(thread);
    case Request::TmaLoad:
      return tma_load(thread);
    case Request::TmaStore:
      return tma_store(thread);
    case Request::Access:
      return grid.sanitizer()->check_request(thread);
    case Request::Synchronize:
      return grid.sanitizer()->order().synchronize(thread);
    case Request::Fence:
      return grid.sanitizer()->order().fence(thread);
  }
}

}  // namespace

std::uint64_t serve(ThreadState* state, const Site* site, const std::uint64_t* operands) {
  Thread& thread = static_cast<Thread&>(*state);
  thread.site = site;
  thread.operands = operands;
  try {
    dispatch(thread);
    return thread.result;
  } catch (...) {
    grid_of(thread).keep_exception();
  }
  grid_of(thread).abandon(thread);
}

}  // namespace oxide::cpu
