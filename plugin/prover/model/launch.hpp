// The launch as unknowns: its shape, one thread's place in it, and the arguments.
#pragma once

#include "prover/arithmetic/terms.hpp"
#include "prover/model/kernel.hpp"

namespace oxide::prover {

inline constexpr unsigned kWarpSize = 32;
inline constexpr unsigned kMaxBlockThreads = 1024;

/// A condition on the launch, in the grammar of contracts.
struct Premise {
  /// The first two may join a contract unasked. A guess is only ever suggested.
  enum class Kind { Sign, SingleBlock, Guess };

  Kind kind;
  std::string condition;

  bool operator==(const Premise& other) const { return condition == other.condition; }
};

/// What one attempt at a proof takes for granted, beyond what the kernel states.
struct Hypotheses {
  std::optional<manifest::Extents> block;
  std::vector<Premise> premises;
  /// Clauses that the attempt must do without.
  std::set<std::string> refused;
  /// Loop variables that have been found able to wrap round, or to leave the range that was guessed.
  std::set<const llvm::Value*> wrapping;
};

class Launch {
 public:
  using Triple = std::array<Polynomial, 3>;

  Launch(const Kernel& kernel, const Hypotheses& hypotheses, Terms& terms);

  Triple block_size;
  Triple grid_size;
  Triple cluster_size;
  Triple block_index;
  Triple thread_index;
  Polynomial shared_bytes;
  /// What the shape was assumed to be, for the contract.
  std::vector<manifest::Clause> shape_clauses;
  int rank = 1;

  Polynomial block_threads() const { return block_size[0] * block_size[1] * block_size[2]; }
  bool has_whole_warps() const;
  Polynomial cluster_blocks() const { return cluster_size[0] * cluster_size[1] * cluster_size[2]; }
  /// The thread's number in its block, by which warps are formed.
  Polynomial flat_thread() const;
  Polynomial cluster_rank();
  Polynomial cluster_index(unsigned dimension) {
    return terms_.quotient(block_index[dimension], cluster_size[dimension]);
  }

  /// The integer at this place among the arguments.
  Polynomial argument(std::uint32_t offset, std::uint32_t bytes);
  /// Where each argument that has been asked for lies: its offset and its size.
  const std::map<AtomId, std::pair<std::uint32_t, std::uint32_t>>& arguments() const { return argument_places_; }

  /// The generic address of an object, or its address within shared memory.
  Polynomial address(ObjectId object, bool in_shared_window);
  /// The object whose address this term of a sum is.
  std::optional<ObjectId> object_at(const Term& term, bool in_shared_window) const;
  /// In bytes.
  std::optional<Polynomial> size(ObjectId object);

  /// A condition in the grammar of contracts.
  Formula parse(const std::string& condition);

  /// How many threads of a block can be listed by their flat number: none if its shape is too vague.
  unsigned listed_threads() const;
  /// The value of a thread index in the thread of this flat number, or nothing for another atom.
  std::optional<Int> in_thread(AtomId atom, unsigned flat) const;

 private:
  Polynomial input(const std::string& name, Interval range);
  void lay_out_block(const Hypotheses& hypotheses);
  void lay_out_grid();
  Polynomial index_below(AtomKind kind, const Polynomial& extent);
  Polynomial named(const std::string& name);

  const Kernel& kernel_;
  Terms& terms_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, Polynomial> argument_values_;
  std::map<AtomId, std::pair<std::uint32_t, std::uint32_t>> argument_places_;
  std::map<std::pair<ObjectId, bool>, Polynomial> addresses_;
};

}  // namespace oxide::prover
