// Something that a proof needed and did not get. A witness may turn it into a fault.
#pragma once

#include "prover/arithmetic/solver.hpp"
#include "prover/model/objects.hpp"

namespace llvm {
class Instruction;
}

namespace oxide::prover {

struct Doubt {
  /// What it is if a witness shows it. `Unproven` where none could.
  FindingKind kind = FindingKind::Unproven;
  /// It happens in every launch, and so needs no witness. Its `claim` then says what goes wrong.
  bool is_evident = false;
  /// Whether a known block shape may settle it, though it has no `query`.
  bool lacks_shape = false;
  const llvm::Instruction* at = nullptr;
  /// What was not shown. Follows "cannot prove that ".
  std::string claim;
  /// The fact that was missing, if it can be named.
  std::string missing;
  /// Of the array in question.
  std::string name;
  /// The second access of a race, or the branch that may divide the threads.
  const llvm::Instruction* other = nullptr;
  ObjectId object = Objects::kUnknown;
  /// Whatever breaks the claim satisfies this.
  Query query;
  /// The atoms of the address, or of the condition, in question.
  AtomSet subject;
  /// Arguments that a launch must plainly keep small, so that a large one shows no fault.
  AtomSet sizes;
  /// How many of the addresses in question are computed from values in memory.
  unsigned addresses_from_memory = 0;
  /// A condition on the launch that may settle it.
  Formula remedy;
  std::vector<Note> notes;
};

}  // namespace oxide::prover
