// A run-time check while the optimiser runs: a call that may not return. It leaves the control flow as it is, and the
// optimiser may still decide its condition.
#pragma once

#include <llvm/IR/Instructions.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "manifest/image.hpp"

namespace oxide::lowering {

class Check {
 public:
  enum Operand : unsigned { kCondition, kIndex, kLength, kKind, kLine, kSite, kOperandCount };

  /// `site` tells a function's checks apart, however often the optimiser copies them. `kUncounted` ones are left out
  /// of the number that the manifest reports.
  static constexpr std::uint32_t kUncounted = 0;

  struct Origin {
    manifest::FaultRecord::Kind kind;
    std::uint32_t line;
    std::uint32_t site;
  };

  static void insert(llvm::Instruction& before, llvm::Value* condition, llvm::Value* index, llvm::Value* length,
                     const Origin& origin);
  static bool is_one(const llvm::Instruction& instruction);
  static std::optional<Check> match(llvm::Instruction& instruction);

  llvm::CallInst& call() const { return *call_; }
  llvm::Value* operator[](Operand operand) const { return call_->getArgOperand(operand); }
  std::uint32_t site() const;
  void stop_counting() const;
  void erase() const { call_->eraseFromParent(); }

 private:
  explicit Check(llvm::CallInst& call) : call_(&call) {}

  llvm::CallInst* call_;
};

std::vector<Check> checks_in(llvm::ArrayRef<llvm::BasicBlock*> blocks);
std::vector<Check> checks_in(llvm::Function& function);

/// Erases the checks whose condition the optimiser has found true. Says whether there were any.
bool erase_passed_checks(llvm::Function& function);

}  // namespace oxide::lowering
