// Members that were packed into one word and taken out again become the values that they were.
#pragma once

namespace llvm {
class Function;
}

namespace oxide::prover {

void forward_bit_fields(llvm::Function& function);

}  // namespace oxide::prover
