// GPU architectures, and which can run code written for which.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include <optional>
#include <vector>

namespace oxide::rules {

struct Architecture {
  /// 90 for `sm_90`.
  unsigned number = 0;
  /// Whether it has the features that later GPUs need not have, as `sm_90a` does.
  bool is_specific = false;

  static std::optional<Architecture> parse(llvm::StringRef name) {
    Architecture parsed;
    if (!name.consume_front("sm_") || name.consumeInteger(10, parsed.number)) return std::nullopt;
    parsed.is_specific = name == "a";
    if (!name.empty() && name != "a" && name != "f") return std::nullopt;
    return parsed;
  }

  /// Of "sm_100a or sm_103a". Empty if one of them is no architecture.
  static std::vector<Architecture> parse_alternatives(llvm::StringRef names) {
    std::vector<Architecture> alternatives;
    for (const llvm::StringRef name : llvm::split(names, " or ")) {
      const std::optional<Architecture> parsed = parse(name);
      if (!parsed) return {};
      alternatives.push_back(*parsed);
    }
    return alternatives;
  }

  bool offers(const Architecture& needed) const {
    return needed.is_specific ? is_specific && number == needed.number : number >= needed.number;
  }
};

}  // namespace oxide::rules
