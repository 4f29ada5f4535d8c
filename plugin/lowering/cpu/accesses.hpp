// The requests that go with loads, stores and atomics.
#pragma once

#include "lowering/cpu/frame.hpp"

namespace oxide::lowering::cpu {

/// Lets other threads run wherever a loop may be waiting for one of them to write.
void yield_in_spin_loops(Frame& frame);

/// Reports these accesses, and every fence, to the sanitizer.
void instrument_accesses(Frame& frame, llvm::ArrayRef<llvm::Instruction*> instructions);

/// What `instrument_accesses` takes: they must be found before lowering adds accesses of its own.
std::vector<llvm::Instruction*> accesses_in(llvm::Function& function);

}  // namespace oxide::lowering::cpu
