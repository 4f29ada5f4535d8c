#include "cli/module/names.hpp"

#include <clang/Basic/IdentifierTable.h>
#include <clang/Basic/LangOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/TargetParser/Triple.h>

namespace oxide::cli {
namespace {

bool is_taken(const std::string& name) {
  clang::LangOptions language;
  std::vector<std::string> includes;
  clang::LangOptions::setLangDefaults(language, clang::Language::CXX, llvm::Triple(), includes,
                                      clang::LangStandard::lang_cxx20);
  language.Char8 = language.WChar = language.Coroutines = language.CXXOperatorNames = true;
  return clang::IdentifierTable(language).get(name).getTokenID() != clang::tok::identifier || name == "main" ||
         name == "std" || name == "oxide";
}

/// ASCII and the accented Latin, Greek and Cyrillic letters, which every compiler takes in a name.
bool is_name_character(llvm::UTF32 c) {
  if (c < 0x80) return llvm::isAlnum(static_cast<char>(c)) || c == '_';
  return (c >= 0xC0 && c <= 0x24F && c != 0xD7 && c != 0xF7) || (c >= 0x391 && c <= 0x3C9 && c != 0x3A2) ||
         (c >= 0x400 && c <= 0x481);
}

std::string to_identifier(llvm::StringRef text) {
  std::string name = text.empty() || llvm::isDigit(text[0]) ? "_" : "";
  for (const llvm::UTF8* next = text.bytes_begin(); next != text.bytes_end();) {
    const llvm::UTF8* start = next;
    llvm::UTF32 character = 0;
    if (llvm::convertUTF8Sequence(&next, text.bytes_end(), &character, llvm::strictConversion) != llvm::conversionOK) {
      next = start + 1;
      character = 0;
    }
    name += is_name_character(character) ? std::string(start, next) : "_";
  }
  return name;
}

}  // namespace

bool is_module_name(const std::string& name) { return to_identifier(name) == name && !is_taken(name); }

std::string module_name_for(const std::filesystem::path& file) {
  const std::string name = to_identifier(file.stem().string());
  return is_taken(name) ? name + "_" : name;
}

}  // namespace oxide::cli
