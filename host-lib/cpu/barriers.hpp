// Barriers of blocks, clusters and grids. Each function serves the thread's request of the same name.
#pragma once

#include "cpu/threads.hpp"

namespace oxide::cpu {

void sync_block(Thread& thread);
void arrive_at_named_barrier(Thread& thread);
void sync_cluster(Thread& thread);
void sync_grid(Thread& thread);
void converge(Thread& thread);

/// The threads that must all make this thread's `Request::Converged`, as far as the block has them.
std::span<Thread> converging_group(const Thread& thread);

/// Opens the barriers that only waited for a thread that has now exited.
void excuse_from_barriers(Thread& thread);

}  // namespace oxide::cpu
