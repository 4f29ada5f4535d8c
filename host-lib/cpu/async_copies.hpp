// `cp.async` and TMA. The bytes move at once; only the sanitizer holds a copy to be in flight until it is waited for.
#pragma once

#include "cpu/threads.hpp"

namespace oxide::cpu {

// Each serves the thread's request of the same name.
void copy_async(Thread& thread);
void tma_load(Thread& thread);
void tma_store(Thread& thread);

}  // namespace oxide::cpu
