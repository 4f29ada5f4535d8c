// The wording of faults, and the diagnosis of threads that cannot go on.
#pragma once

#include <string>

#include "cpu/executor.hpp"
#include "cpu/threads.hpp"

namespace oxide::cpu {

/// "file:line:column"
std::string describe(const Site& site);

/// "thread 3 of block 1", with coordinates where the launch has more than one dimension.
std::string describe_thread(std::uint64_t block, std::uint32_t thread, const Launch& launch);
std::string describe(const Thread& thread);

/// The cause, followed by the thread and the place of its request.
Fault report(Fault::Kind kind, const Thread& thread, const std::string& cause);

/// `absent` should have joined `waiting` in its operation; it is null if the block has no such thread.
Fault divergence_report(const Thread& waiting, const Thread* absent);

/// Why no thread can go on: a divergence if the sanitizer finds one, or else a deadlock.
Fault stall_report(Grid& grid);

}  // namespace oxide::cpu
