// Operations that the lanes of a warp make together.
#pragma once

#include "cpu/threads.hpp"

namespace oxide::cpu {

/// Serves every request of a warp.
void join_warp_operation(Thread& thread);

/// Whether two lanes wait in operations that complete each other. They need not be at one place in the program.
bool in_same_warp_operation(const Thread& a, const Thread& b);

/// Completes the operations that only waited for a thread that has now exited.
void excuse_from_warp(Thread& thread);

/// Answers `Request::ActiveMask`, once no lane can run: the lanes that wait at one place are the active ones.
void resolve_active_masks(Block& block);

}  // namespace oxide::cpu
