// Each phase of an mbarrier gets the arrivals and the bytes that it counts, so that waiting on it means something.
#pragma once

#include "prover/checks/convergence.hpp"

namespace oxide::prover {

/// An object in shared memory, and the offset of a barrier in it.
using BarrierPlace = std::pair<ObjectId, Int>;

struct PhaseStep {
  BarrierPlace barrier;
  bool is_wait = false;
  /// Whether the whole block arrives in every phase, so that an arrival and then a wait are a block barrier.
  bool is_for_all = false;
  /// The threads that wait here together, and so all see the loads that the phase counted.
  Spread scope = kSameThread;
};

/// The arrivals and the waits of the barriers that are in order. Adds to the model's doubts for the others.
using Phases = llvm::DenseMap<const llvm::CallBase*, PhaseStep>;
Phases check_phases(Model& model, Convergence& convergence);

}  // namespace oxide::prover
