// Shared variables belong to a block, and device variables to a loaded module, so both move to offsets from a base.
#pragma once

#include <llvm/ADT/MapVector.h>

#include "lowering/cpu/frame.hpp"

namespace oxide::lowering::cpu {

struct Layout {
  llvm::MapVector<llvm::GlobalVariable*, std::uint64_t> offsets;
  std::uint64_t bytes = 0;

  void add(llvm::GlobalVariable& variable);
};

class Variables {
 public:
  /// From here on only instructions use the variables that move, unless `lacks` says otherwise.
  explicit Variables(llvm::Module& module);

  const std::string& lacks() const { return lacks_; }
  const Layout& globals() const { return globals_; }
  const std::vector<llvm::GlobalVariable*>& read_only() const { return read_only_; }

  /// Rewrites the function's uses, and adds the shared variables that are new to the layout.
  void relocate(Frame& frame, Layout& shared, bool debug) const;

  /// What `abi::Image::initial_globals` holds.
  llvm::Constant* initial_globals() const;

  /// Once every function is relocated.
  void erase();

 private:
  llvm::Module& module_;
  llvm::SmallPtrSet<llvm::GlobalVariable*, 16> moved_;
  std::vector<llvm::GlobalVariable*> read_only_;
  Layout globals_;
  std::string lacks_;
};

/// PTX counts an address in shared memory from the start of the block's.
void lower_shared_addresses(Frame& frame, llvm::ArrayRef<llvm::CastInst*> casts);

}  // namespace oxide::lowering::cpu
