// Waits on an mbarrier that the source spells twice.
#pragma once

namespace llvm {
class Function;
}

namespace oxide::prover {

/// Where both ways of a branch end by waiting on one mbarrier, all the threads wait together after it.
void merge_waits(llvm::Function& function);

}  // namespace oxide::prover
