// Reads of the registers that hold a launch's shape.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "ir/operations.hpp"

namespace oxide::lowering {

/// `op` is `ThreadIndex`, `BlockIndex`, `BlockSize` or `GridSize`.
inline llvm::CallInst* read_register(llvm::IRBuilderBase& builder, ir::Op op, unsigned dimension) {
  using namespace llvm::Intrinsic;
  const auto read = [&](ID x, ID y, ID z) { return builder.CreateIntrinsic(std::array{x, y, z}[dimension], {}); };
  switch (op) {
    case ir::Op::ThreadIndex:
      return read(nvvm_read_ptx_sreg_tid_x, nvvm_read_ptx_sreg_tid_y, nvvm_read_ptx_sreg_tid_z);
    case ir::Op::BlockIndex:
      return read(nvvm_read_ptx_sreg_ctaid_x, nvvm_read_ptx_sreg_ctaid_y, nvvm_read_ptx_sreg_ctaid_z);
    case ir::Op::BlockSize:
      return read(nvvm_read_ptx_sreg_ntid_x, nvvm_read_ptx_sreg_ntid_y, nvvm_read_ptx_sreg_ntid_z);
    default:
      return read(nvvm_read_ptx_sreg_nctaid_x, nvvm_read_ptx_sreg_nctaid_y, nvvm_read_ptx_sreg_nctaid_z);
  }
}

}  // namespace oxide::lowering
