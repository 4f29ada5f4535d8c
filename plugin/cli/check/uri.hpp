// Paths as URIs, for SARIF and the language server protocol.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include <filesystem>
#include <optional>
#include <string>

namespace oxide::cli {

inline std::string percent_encode(llvm::StringRef path) {
  std::string encoded;
  for (const char byte : path) {
    const bool is_plain = llvm::isAlnum(byte) || llvm::StringRef("/-._~").contains(byte);
    encoded += is_plain ? std::string(1, byte) : "%" + llvm::toHex(llvm::StringRef(&byte, 1));
  }
  return encoded;
}

inline std::string file_uri(const std::filesystem::path& absolute) {
  return "file://" + percent_encode(absolute.native());
}

inline std::optional<std::filesystem::path> path_of_uri(llvm::StringRef uri) {
  if (!uri.consume_front("file://")) return std::nullopt;
  std::string path;
  for (std::size_t at = uri.find('/'); at < uri.size(); ++at) {
    std::uint8_t byte = uri[at];
    if (byte == '%' && at + 2 < uri.size() && llvm::tryGetHexFromNibbles(uri[at + 1], uri[at + 2], byte)) at += 2;
    path += static_cast<char>(byte);
  }
  return path;
}

}  // namespace oxide::cli
