// The way through a parsed file: rules, then proofs, then diagnostics and the manifest.
#pragma once

#include "frontend/options.hpp"
#include "frontend/report.hpp"

namespace clang {
class CompilerInstance;
}  // namespace clang

namespace oxide::rules {
class Origins;
}  // namespace oxide::rules

namespace oxide::frontend {

class Inventory;

/// The host's pass runs the rules alone. Clang stops at the first pass that fails, so an error is printed once.
void analyze(clang::CompilerInstance& compiler, const Options& options, const rules::Origins& origins,
             const Inventory& inventory, Report& report);

}  // namespace oxide::frontend
