// Questions about two threads at once. The second has its own copy of every atom that they need not have in common.
#pragma once

#include "prover/model/uniformity.hpp"

namespace oxide::prover {

class ThreadPair {
 public:
  /// Whether both threads are, or last were, in the same iteration of a loop.
  using InStep = std::function<bool(const llvm::Loop&)>;

  /// The threads differ only within `scope`.
  ThreadPair(Model& model, Uniformity& uniformity, Spread scope, InStep in_step)
      : model_(model), uniformity_(uniformity), scope_(scope), in_step_(std::move(in_step)) {}

  Polynomial second(const Polynomial& value);
  Formula second(const Formula& condition);

  /// That they lie in one group of this scope.
  Formula together(Spread scope);

  /// The goal, with what is known of the first thread and of the second where each stands.
  Query query(const std::vector<Formula>& goal, Site first, Site second);

 private:
  bool is_common(AtomId atom);
  bool is_in_step(AtomId atom);
  Formula agree_in_warps(const AtomSet& first, const AtomSet& others);
  void relate_functions(const AtomSet& first, const AtomSet& second, std::vector<Formula>& facts);

  Model& model_;
  Uniformity& uniformity_;
  Spread scope_;
  InStep in_step_;
  std::map<AtomId, bool> atoms_in_step_;
  std::map<AtomId, bool> common_;
};

}  // namespace oxide::prover
