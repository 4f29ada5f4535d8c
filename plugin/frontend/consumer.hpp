// The plugin's part in one compilation.
#pragma once

#include <memory>

#include "frontend/options.hpp"
#include "frontend/report.hpp"

namespace clang {
class ASTConsumer;
class CompilerInstance;
}  // namespace clang

namespace oxide::frontend {

/// The consumer must come before Clang's own. It fills `report`, and prints what it finds as Clang diagnostics.
std::unique_ptr<clang::ASTConsumer> make_consumer(clang::CompilerInstance& compiler, const Options& options,
                                                  std::shared_ptr<Report> report);

}  // namespace oxide::frontend
