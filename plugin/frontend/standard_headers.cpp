#include "frontend/standard_headers.hpp"

#include <clang/Lex/Preprocessor.h>

namespace oxide::frontend {
namespace {

class WrapperMacros : public clang::PPCallbacks {
 public:
  explicit WrapperMacros(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

 private:
  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind /*kind*/,
                        clang::FileID previous, clang::SourceLocation where) override {
    if (reason != LexedFileChangeReason::ExitFile) return;
    const bool leaves_wrapper = wrapper_.isValid() && previous == wrapper_;
    const bool resumes_wrapper = is_wrapper(file) && !preprocessor_.isMacroDefined("__device__");
    if (!leaves_wrapper && !resumes_wrapper) return;
    wrapper_ = resumes_wrapper ? file : clang::FileID();
    for (const char* name : {"__host__", "__device__"}) {
      clang::IdentifierInfo* macro = preprocessor_.getIdentifierInfo(name);
      if (resumes_wrapper) {
        // They can be empty, since the declarations are constexpr.
        preprocessor_.appendDefMacroDirective(macro, preprocessor_.AllocateMacroInfo(where));
      } else {
        preprocessor_.appendMacroDirective(
            macro, new (preprocessor_.getPreprocessorAllocator()) clang::UndefMacroDirective(where));
      }
    }
  }

  bool is_wrapper(clang::FileID file) const {
    const clang::OptionalFileEntryRef entry = preprocessor_.getSourceManager().getFileEntryRefForID(file);
    return entry && entry->getName().ends_with("/cuda_wrappers/algorithm");
  }

  clang::Preprocessor& preprocessor_;
  /// Valid while the macros are ours.
  clang::FileID wrapper_;
};

}  // namespace

void support_standard_headers(clang::Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<WrapperMacros>(preprocessor));
}

}  // namespace oxide::frontend
