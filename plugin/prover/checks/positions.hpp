// A kernel cut at each call that orders accesses, or finishes asynchronous ones.
#pragma once

#include "prover/checks/phases.hpp"

namespace oxide::prover {

/// A block's index, and how many of its synchronising calls come before.
using Position = std::pair<unsigned, unsigned>;

class Positions {
 public:
  Positions(const Model& model, const Barriers& barriers, const Phases& phases);

  Position of(const llvm::Instruction& instruction) const;
  const std::vector<const llvm::CallBase*>& calls_in(unsigned block) const { return calls_[block]; }

 private:
  const Control& control_;
  std::vector<std::vector<const llvm::CallBase*>> calls_;
};

}  // namespace oxide::prover
