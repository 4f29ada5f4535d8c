// Carries `unsafe` regions from the syntax tree into the IR and the manifest.
#pragma once

#include <vector>

#include "rules/unit.hpp"

namespace llvm {
class Function;
}  // namespace llvm

namespace oxide::frontend {

class TreeEdits;

/// Puts each region of the code between two labels. Source locations would not do, since all that a macro expands to
/// shares one. Labels become basic blocks, even where a region is left by a jump.
void label_regions(const clang::ValueDecl& code, TreeEdits& edits);

/// Marks as trusted what lies between the labels, or with `is_all_unsafe` the whole function.
void mark_regions(llvm::Function& function, bool is_all_unsafe);

/// The regions that a kernel reaches outside the library, by line.
std::vector<manifest::UnsafeRegion> list_regions(const rules::Unit& unit, const rules::Kernel& kernel);

}  // namespace oxide::frontend
