// Puts variables in shared, constant or global memory by their type.
#pragma once

namespace clang {
class Decl;
}  // namespace clang

namespace oxide::attributes {

/// Gives a variable, or the descriptors among a kernel's parameters, the CUDA attribute that its type calls for.
/// It must run before code is generated for the declaration. What cannot be placed is left to the rules.
void place(clang::Decl& declaration);

/// Places the variables of the namespaces round a function that is being declared. Clang hands over a namespace only at
/// its end, which is too late for device code inside it to name them.
void place_neighbours(clang::Decl& function);

}  // namespace oxide::attributes
