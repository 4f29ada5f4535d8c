#include <clang/AST/Attr.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FormatVariadic.h>

#include "attributes/marks.hpp"
#include "rules/architecture.hpp"
#include "rules/rules.hpp"

namespace oxide::rules {
namespace {

using attributes::Mark;

struct Requirement {
  std::string subject;
  std::string_view target;
};

/// The target that a function states, or the nearest class round it.
std::optional<Requirement> requirement_of(const clang::NamedDecl& code) {
  for (const clang::NamedDecl* scope = &code; scope;
       scope = llvm::dyn_cast<clang::CXXRecordDecl>(scope->getDeclContext())) {
    const attributes::Written* written = attributes::find(*scope, Mark::Target);
    if (const auto target = written ? attributes::text_argument(*written) : std::nullopt) {
      return Requirement{quoted(*scope), *target};
    }
  }
  return std::nullopt;
}

}  // namespace

void check_arch(const Unit& unit, std::string_view target, Diagnostics& found) {
  const std::optional<Architecture> actual = Architecture::parse(target);
  if (!actual) return;
  for (const Kernel& kernel : unit.kernels) {
    // One flag mends every use that needs it, so each is named once.
    llvm::StringSet<> named;
    const auto require = [&](const Requirement& requirement, clang::SourceLocation where) {
      const auto needed = Architecture::parse_alternatives(requirement.target);
      const auto is_offered = [&](const Architecture& alternative) { return actual->offers(alternative); };
      if (needed.empty() || llvm::any_of(needed, is_offered) || !named.insert(requirement.target).second) return;
      found.push_back(
          {Id::Arch, kernel.function, where,
           llvm::formatv("{0} needs {1}{2}, and the target is {3}; pass --arch={4} to oxide, or "
                         "--cuda-gpu-arch={4} to clang++",
                         requirement.subject, requirement.target, needed.back().is_specific ? "" : " or later", target,
                         llvm::StringRef(requirement.target).split(' ').first)});
    };
    if (const attributes::Written* cluster = attributes::find(*kernel.function, Mark::ClusterLaunch)) {
      require({"'oxide::cluster_launch'", "sm_90"}, cluster->getLocation());
    }
    for (const Reached& reached : kernel.reach) {
      if (const auto requirement = requirement_of(*reached.code)) require(*requirement, reached.site);
    }
  }
}

}  // namespace oxide::rules
