// From a place in flattened IR back to the user's own source.
#pragma once

#include <clang/Basic/SourceLocation.h>

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "rules/unit.hpp"

namespace llvm {
class DILocation;
}  // namespace llvm

namespace oxide::frontend {

struct SourceSite {
  clang::SourceLocation where;
  /// The access or call that stands there, if one does.
  clang::SourceRange range;
  /// The name of the function that holds it.
  std::string function;
};

class SourceMap {
 public:
  /// `reach` is the code that was flattened, root first.
  SourceMap(const rules::Unit& unit, const std::vector<rules::Reached>& reach);

  /// The user's lines on the way to an instruction, innermost first. At least one: failing all else, the root's.
  std::vector<SourceSite> sites(const llvm::DILocation* location) const;

 private:
  clang::SourceLocation translate(const llvm::DILocation& location) const;

  const rules::Unit& unit_;
  clang::SourceLocation root_;
  /// What to underline for an instruction, by file, line and column as `#line` gives them.
  std::map<std::tuple<std::string_view, unsigned, unsigned>, clang::SourceRange> subjects_;
};

}  // namespace oxide::frontend
