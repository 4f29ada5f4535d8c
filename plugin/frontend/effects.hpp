// Verifies `oxide::pure`, `oxide::readonly` and `oxide::convergent` on functions that have a body.
#pragma once

#include "rules/unit.hpp"

namespace llvm {
class Function;
}  // namespace llvm

namespace oxide::frontend {

bool promises_effects(const clang::Decl& declaration);

/// `function` is the definition in the proof module. A broken `pure` or `readonly` is reported here. A `convergent`
/// function is checked by the prover at each call: by its barriers and warp operations, or else by a marker that this
/// adds, which asks for whole warps.
void verify_effects(const rules::Unit& unit, const clang::FunctionDecl& definition, llvm::Function& function,
                    rules::Diagnostics& found);

}  // namespace oxide::frontend
