// Users' text, written into generated C++ so that it stays text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace oxide::cli {

/// `///` lines, each after `indent` and ending in a newline. Empty for empty text.
std::string doc_comment(std::string_view text, std::string_view indent);

std::string string_literal(std::string_view text);

/// Throws if no `#include` can name the path.
std::string include_directive(const std::string& path);

/// `head`, the items with commas between them, then `tail`, in lines of at most 120 columns where that is possible.
std::string wrapped_list(const std::string& head, const std::vector<std::string>& items, const std::string& tail);

}  // namespace oxide::cli
