// Unrolls the short loops that have no useful closed form.
#pragma once

namespace llvm {
class Function;
}

namespace oxide::prover {

/// Leaves every remaining loop with a preheader and one latch, and its values leaving through phis.
void unroll_short_loops(llvm::Function& function);

}  // namespace oxide::prover
