// The one way out for diagnostics: to Clang, and into a report.
#pragma once

#include "frontend/report.hpp"
#include "rules/diagnostic.hpp"

namespace clang {
class DiagnosticsEngine;
}  // namespace clang

namespace oxide::frontend {

Place place_of(clang::SourceLocation where, const clang::SourceManager& sources);

/// In the order of the source, each once, though templates and shared helpers find it many times.
std::vector<Finding> to_findings(rules::Diagnostics diagnostics, const clang::SourceManager& sources);
void print(rules::Diagnostics diagnostics, clang::DiagnosticsEngine& engine);

}  // namespace oxide::frontend
