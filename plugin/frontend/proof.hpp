// Runs the prover on a kernel, and turns its findings into diagnostics.
#pragma once

#include "frontend/options.hpp"
#include "rules/unit.hpp"

namespace llvm {
class Function;
}  // namespace llvm

namespace oxide::frontend {

struct Proof {
  /// Never `Trusted`: the prover does not know whose the `unsafe` regions are.
  manifest::Verdict verdict;
  manifest::Contract contract;
  bool writes_globals = false;
  bool may_overflow = false;
  rules::Diagnostics diagnostics;
};

/// `function` is the kernel in the proof module, and is left as it was.
Proof prove_kernel(const rules::Unit& unit, const rules::Kernel& kernel, llvm::Function& function,
                   const Options& options);

}  // namespace oxide::frontend
