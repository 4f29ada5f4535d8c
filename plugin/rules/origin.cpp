#include "rules/origin.hpp"

#include <clang/Lex/HeaderSearch.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/Path.h>

namespace oxide::rules {

Origins::Origins(clang::Preprocessor& preprocessor) : sources_(preprocessor.getSourceManager()) {
  clang::FileManager& files = preprocessor.getFileManager();
  for (const char* name : {"/oxide/device.hpp", "/oxide/host.hpp"}) {
    for (const clang::DirectoryLookup& folder : preprocessor.getHeaderSearchInfo().search_dir_range()) {
      if (const auto header = files.getOptionalFileRef((folder.getName() + name).str())) {
        library_folders_.push_back(llvm::sys::path::parent_path(files.getCanonicalName(*header)).str() + "/");
        break;
      }
    }
  }
}

bool Origins::is_library(clang::SourceLocation where) const {
  if (where.isInvalid()) return false;
  const clang::FileID file = sources_.getFileID(sources_.getSpellingLoc(where));
  const auto [entry, is_new] = library_files_.try_emplace(file, false);
  if (is_new) {
    const clang::OptionalFileEntryRef source = sources_.getFileEntryRefForID(file);
    const llvm::StringRef path = source ? sources_.getFileManager().getCanonicalName(*source) : "";
    entry->second = llvm::any_of(library_folders_, [&](const std::string& folder) { return path.starts_with(folder); });
  }
  return entry->second;
}

bool Origins::is_user(clang::SourceLocation where) const {
  return where.isValid() && !sources_.isInSystemHeader(sources_.getSpellingLoc(where)) && !is_library(where);
}

bool Origins::is_visible(clang::SourceLocation where) const { return is_user(sources_.getExpansionLoc(where)); }

}  // namespace oxide::rules
