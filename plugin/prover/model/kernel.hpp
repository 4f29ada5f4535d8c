// What holds of a prepared kernel whatever is assumed about its launch.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/InstrTypes.h>

#include "ir/flatten.hpp"
#include "ir/operations.hpp"
#include "prover/model/control.hpp"
#include "prover/model/objects.hpp"
#include "prover/prepare/dimensions.hpp"
#include "prover/prepare/probes.hpp"

namespace oxide::prover {

class Kernel {
 public:
  Kernel(const Task& task, const DimensionsRead& read);

  bool is_plain() const { return task.dialect == Dialect::PlainCuda; }
  /// Plain CUDA's dynamic shared memory is taken to be large enough, unless the user gives its size.
  bool knows_shared_bytes() const { return !is_plain() || task.shared_bytes; }
  const llvm::DataLayout& layout() const { return task.function.getDataLayout(); }

  /// `Unknown` for anything but a call. Remembered, since classifying may parse PTX.
  ir::Operation operation(const llvm::Value& value) const { return operations_.lookup(&value); }

  const Task& task;
  const DimensionsRead read;
  const Control control;
  const Objects objects;
  /// The values from which the address of a plain store is computed.
  const llvm::DenseSet<const llvm::Value*> placing_writes;

 private:
  llvm::DenseMap<const llvm::Value*, ir::Operation> operations_;
};

}  // namespace oxide::prover
