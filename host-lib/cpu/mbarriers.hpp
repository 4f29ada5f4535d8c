// Barriers in shared memory, and the shared memory of other blocks.
#pragma once

#include "cpu/threads.hpp"

namespace oxide::cpu {

/// The same place in the shared memory of another block of the cluster.
std::byte* map_shared_rank(const Thread& thread, const std::byte* address, std::uint32_t rank);

// Each serves the thread's request.
void init_mbarrier(Thread& thread);
void invalidate_mbarrier(Thread& thread);
void arrive_at_mbarrier(Thread& thread);
void wait_for_mbarrier(Thread& thread);

/// Counts the bytes of a copy that the thread has made against the barrier at this address.
void complete_transfer(Thread& thread, const std::byte* address, std::uint32_t bytes);

}  // namespace oxide::cpu
