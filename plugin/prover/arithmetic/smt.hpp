// The last resort for linear integer arithmetic: Z3, with each product of atoms as an unknown of its own.
#pragma once

#include <map>
#include <memory>

#include "prover/arithmetic/formula.hpp"

namespace z3 {
class context;
}

namespace oxide::prover {

class Smt {
 public:
  using Model = std::map<AtomId, Int>;

  struct Answer {
    bool is_unsatisfiable = false;
    /// Since products are not tied to their factors, it need not satisfy facts that have any.
    std::optional<Model> model;
  };

  Smt();
  ~Smt();

  /// Adds Z3's own count of its steps to `work`.
  Answer check(const std::vector<Formula>& facts, std::uint64_t& work);

 private:
  /// Made on first need, because it costs more than most proofs.
  std::unique_ptr<z3::context> context_;
  std::uint64_t steps_so_far_ = 0;
};

}  // namespace oxide::prover
