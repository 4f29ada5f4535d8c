// The contents of memory during a trial.
#pragma once

#include "prover/witness/program.hpp"
#include "prover/witness/witness.hpp"

namespace oxide::prover {

class Memory {
 public:
  Memory(const Kernel& kernel, const Trial& trial) : kernel_(kernel), trial_(trial), is_lost_(kernel.objects.size()) {}

  /// `copy` tells apart the blocks' copies of a shared object, and the threads' copies of a local one.
  Cell load(Address address, unsigned copy, llvm::Type& type);
  void store(Address address, unsigned copy, std::uint64_t bytes, Cell value);
  /// From now on, nothing is known of what the object holds.
  void lose(ObjectId object);

 private:
  struct Word {
    std::uint64_t bits = 0;
    std::uint8_t written = 0;
    std::uint8_t known = 0;
  };

  Cell first_value(Address address, llvm::Type& type, unsigned bytes) const;

  const Kernel& kernel_;
  const Trial& trial_;
  llvm::DenseMap<std::pair<std::uint64_t, unsigned>, Word> words_;
  std::vector<bool> is_lost_;
};

}  // namespace oxide::prover
