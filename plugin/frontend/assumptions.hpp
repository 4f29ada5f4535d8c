// Lets the prover see every `__builtin_assume`.
#pragma once

namespace clang {
class ValueDecl;
}  // namespace clang

namespace oxide::frontend {

class TreeEdits;

/// Clang drops an assumption that holds a call, as reading `blockDim.x` is. This has the condition evaluated first.
void keep_assumptions(const clang::ValueDecl& code, TreeEdits& edits);

}  // namespace oxide::frontend
