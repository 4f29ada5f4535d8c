// Every barrier and warp operation is reached by all the threads that it waits for.
#pragma once

#include "prover/checks/thread_pair.hpp"

namespace oxide::prover {

struct Barriers {
  /// The calls that order the memory accesses of all the threads in a scope.
  llvm::DenseMap<const llvm::CallBase*, Spread> scopes;
  /// By flat number. Their group parts at a branch on the way to a barrier that none of it reaches, as a producer's
  /// warp does, so only barriers of the whole block are known to order them.
  std::set<unsigned> straying_threads;
};

class Convergence {
 public:
  Convergence(Model& model, Lanes& lanes, Uniformity& uniformity)
      : model_(model), lanes_(lanes), uniformity_(uniformity) {}

  /// Adds to the model's doubts.
  Barriers check();

  /// A branch at which the threads of a scope may part on their way to the call. Null if there is none.
  Block dividing_branch(const llvm::CallBase& call, Spread scope);

 private:
  /// Two threads of a scope that have come to a block together.
  ThreadPair pair_at(Block block, Spread scope);
  bool divides(Block branch, Spread scope);
  bool parts_only_others(Block branch, const llvm::CallBase& call, Spread group);
  bool divides_mask(Block branch, const LaneMask& mask);
  bool require(const llvm::CallBase& call, Spread scope, FindingKind kind);
  void check_warp_operation(const llvm::CallBase& call, Barriers& barriers);
  void check_lanes_exist(const llvm::CallBase& call);
  bool check_computed_mask(const llvm::CallBase& call);
  void check_named_barrier(const llvm::CallBase& call, Barriers& barriers);
  void check_group(const llvm::CallBase& call);
  void check_uniform(const llvm::CallBase& call);
  void doubt_branch(const llvm::CallBase& call, Block branch, Spread scope, FindingKind kind);
  std::vector<Note> trace(Block branch, Spread scope) const;

  Model& model_;
  Lanes& lanes_;
  Uniformity& uniformity_;
  /// For each branch and scope that the solver could not settle, what it was asked.
  std::map<std::pair<Block, Spread>, Query> dividing_;
  std::set<Block> reported_;
  std::set<unsigned> straying_threads_;
};

}  // namespace oxide::prover
