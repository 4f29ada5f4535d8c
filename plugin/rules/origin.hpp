// Who wrote a piece of code.
#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>

#include <string>
#include <vector>

namespace clang {
class Preprocessor;
}  // namespace clang

namespace oxide::rules {

class Origins {
 public:
  explicit Origins(clang::Preprocessor& preprocessor);

  /// Spelled in a header under the folder of <oxide/device.hpp> or <oxide/host.hpp>.
  bool is_library(clang::SourceLocation where) const;

  /// Spelled in neither the library nor a system header.
  bool is_user(clang::SourceLocation where) const;

  /// In the user's code, or in someone else's macro that the user's code expands.
  bool is_visible(clang::SourceLocation where) const;

 private:
  const clang::SourceManager& sources_;
  std::vector<std::string> library_folders_;
  mutable llvm::DenseMap<clang::FileID, bool> library_files_;
};

}  // namespace oxide::rules
