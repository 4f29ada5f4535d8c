#include "cli/module/cpp_text.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Unicode.h>
#include <llvm/Support/raw_ostream.h>

#include <stdexcept>

namespace oxide::cli {
namespace {

constexpr std::size_t kColumns = 120;

/// Control characters could end a comment, and the marks of text direction could disguise one.
std::string printable(llvm::StringRef text) {
  std::wstring characters;
  llvm::ConvertUTF8toWide(llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text), characters);
  for (wchar_t& character : characters) {
    if (!llvm::sys::unicode::isPrintable(character)) character = L' ';
  }
  std::string result;
  llvm::convertWideToUTF8(characters, result);
  return result;
}

}  // namespace

std::string doc_comment(std::string_view text, std::string_view indent) {
  const llvm::StringRef trimmed = llvm::StringRef(text).trim();
  if (trimmed.empty()) return "";
  std::string comment;
  for (const llvm::StringRef raw_line : llvm::split(trimmed, '\n')) {
    const std::string line = "/// " + printable(raw_line);
    const llvm::StringRef kept = llvm::StringRef(line).rtrim();
    const bool would_join_next_line = kept.ends_with("\\") || kept.ends_with("?\?/");
    comment.append(indent).append(kept).append(would_join_next_line ? " ///\n" : "\n");
  }
  return comment;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  llvm::raw_string_ostream(literal).write_escaped(text) << '"';
  return literal;
}

std::string include_directive(const std::string& path) {
  if (path.find_first_of("\n\r") == std::string::npos) {
    if (path.find('"') == std::string::npos) return "#include \"" + path + "\"\n";
    if (path.find('>') == std::string::npos) return "#include <" + path + ">\n";
  }
  throw std::runtime_error("the generated header cannot include " + string_literal(path) + "; give it a plainer path");
}

std::string wrapped_list(const std::string& head, const std::vector<std::string>& items, const std::string& tail) {
  const std::size_t indent = head.size() <= kColumns / 2 ? head.size() : head.find_first_not_of(' ') + 4;
  std::string text = head;
  std::size_t column = head.size();
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::string item = items[i] + (i + 1 < items.size() ? "," : tail);
    std::string gap = i == 0 ? "" : " ";
    column += gap.size() + item.size();
    if (column > kColumns) {
      gap = "\n" + std::string(indent, ' ');
      column = indent + item.size();
    }
    text += gap + item;
  }
  return text + (items.empty() ? tail : "") + "\n";
}

}  // namespace oxide::cli
