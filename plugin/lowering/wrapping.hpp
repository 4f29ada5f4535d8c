// The optimiser may give an overflowed signed index one value where it is tested, and another in its address. These
// make arithmetic wrap wherever nothing has shown that it cannot overflow, so that the two agree.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace oxide::lowering {

void wrap_all(llvm::Function& function);

/// The integer arithmetic that the values are computed from.
void wrap_sources(llvm::ArrayRef<llvm::Value*> values);

/// The integer arithmetic that is computed from the values.
void wrap_users(llvm::ArrayRef<llvm::Value*> values);

}  // namespace oxide::lowering
