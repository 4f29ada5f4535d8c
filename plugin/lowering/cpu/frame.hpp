// A function that is being lowered, and its way to the executor.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <array>
#include <cstddef>
#include <string>

#include "lowering/cpu/sites.hpp"

namespace oxide::lowering::cpu {

inline constexpr unsigned kSharedSpace = 3;

struct Frame {
  llvm::Function* function = nullptr;
  Sites* sites = nullptr;
  /// Its `abi::ThreadState`.
  llvm::Value* thread = nullptr;
  std::array<llvm::Value*, 3> thread_index{};
  /// The first instruction that came from the source.
  llvm::Instruction* start = nullptr;
  bool is_kernel = false;
  llvm::AllocaInst* operands = nullptr;

  /// The first operation that the executor lacks.
  std::string lacks;
  /// Whether it may wait for other threads, or needs them to exist.
  bool waits = false;
  /// Whether it calls functions of the module.
  bool calls = false;
};

/// Inserts before an instruction, at its source location.
class Builder : public llvm::IRBuilder<> {
 public:
  Builder(Frame& frame, llvm::Instruction& before) : IRBuilder(&before), frame_(frame) {}

  Frame& frame() const { return frame_; }

  // Members of `abi::ThreadState` that stay the same while the function runs.
  llvm::Value* state_pointer(std::size_t offset);
  llvm::Value* state_word(std::size_t offset, unsigned axis = 0);

  llvm::Value* flat_thread_index();

  /// Operands are passed as their bits, zero-extended.
  llvm::Value* request(const abi::Site& site, llvm::ArrayRef<llvm::Value*> operands = {});

  /// Makes a request that ends the launch if the condition holds. The builder stays before the same instruction.
  void fail_if(llvm::Value* condition, abi::Request failure, llvm::ArrayRef<llvm::Value*> operands = {});

  /// Truncates or extends the bits of any scalar or short vector.
  llvm::Value* reinterpret(llvm::Value* value, llvm::Type* type, bool is_signed = false);

 private:
  llvm::Value* state_address(std::size_t offset);
  llvm::Value* load_state(llvm::Type* type, std::size_t offset);

  Frame& frame_;
};

/// A copy, so that the function may change meanwhile.
template <class Kind>
std::vector<Kind*> all_of_kind(llvm::Function& function) {
  std::vector<Kind*> found;
  for (llvm::BasicBlock& block : function)
    for (llvm::Instruction& instruction : block)
      if (auto* match = llvm::dyn_cast<Kind>(&instruction)) found.push_back(match);
  return found;
}

/// `result` is ignored where the instruction gives none.
void replace(llvm::Instruction& instruction, llvm::Value* result);

}  // namespace oxide::lowering::cpu
