// How far each value may differ between threads that compute it in the same iteration of every loop.
#pragma once

#include "prover/model/lanes.hpp"

namespace oxide::prover {

/// Two threads that differ in none of the bits of a value's spread have the same value. A load counts as uniform where
/// its address is: were anyone writing there, that race would be reported instead.
class Uniformity {
 public:
  Uniformity(Model& model, Lanes& lanes);

  Spread of(const llvm::Value& value) const;
  /// Of an atom, wherever its instruction has just run.
  Spread of(AtomId atom) { return spread(atom, std::nullopt); }
  Spread of_branch(Block block) const { return branches_[model_.kernel.control.index(block)]; }
  /// Of the iteration in which a loop is left.
  Spread of_exit(const llvm::Loop& loop);

  /// Records that the solver has shown the threads of a scope to go the same way.
  void settle_branch(Block block, Spread scope);

 private:
  /// The loop around the place that uses a value, which is null outside all loops. Nothing: the place that computes it.
  using Place = std::optional<const llvm::Loop*>;

  void solve();
  Spread transfer(const llvm::Instruction& instruction);
  Spread transfer_branch(Block block);
  Spread of_phi(const llvm::PHINode& phi);
  Spread of_load(const llvm::LoadInst& load) const;
  Spread of_call(const llvm::CallBase& call);
  Spread of_shuffle(const llvm::CallBase& call);
  Spread of_operands(const llvm::User& user) const;
  Spread cancelled_by_butterfly(const llvm::Instruction& instruction);
  Spread of_branches(const BlockList& blocks) const;

  Spread spread(AtomId id, Place place);
  Spread spread(llvm::ArrayRef<AtomId> atoms, Place place);
  Spread spread(const Formula& condition, Place place);

  Model& model_;
  Lanes& lanes_;
  llvm::DenseMap<const llvm::Value*, Spread> values_;
  std::vector<Spread> branches_;
  llvm::DenseMap<Block, Spread> settled_;
  llvm::DenseMap<Block, BlockList> edge_controllers_;
  llvm::DenseMap<const llvm::Loop*, BlockList> exit_controllers_;
  std::map<std::pair<AtomId, Place>, Spread> atoms_;
  std::map<AtomId, Spread> listed_atoms_;
  std::map<std::pair<Formula::Kind, Polynomial>, Spread> listed_literals_;
};

}  // namespace oxide::prover
