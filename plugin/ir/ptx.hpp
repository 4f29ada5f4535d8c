// Inline PTX, split into instructions.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace oxide::ir {

struct PtxInstruction {
  /// The parts of `ld.global.f32`.
  std::vector<std::string> words;
  /// Without white space: `$0`, `[$1+4]`, `{$2,$3}`, `%laneid`, `16`.
  std::vector<std::string> operands;
  bool predicated = false;
  /// The `!p` of `@!p`.
  std::string guard;

  const std::string& opcode() const { return words.front(); }
  bool has(std::string_view word) const;
  /// Whether the dotted name is `prefix`, or goes on from it after a dot.
  bool starts_with(std::string_view prefix) const;
};

/// Leaves out scopes, comments and register declarations. Gives nothing for text with labels or other directives.
std::optional<std::vector<PtxInstruction>> parse_ptx(std::string_view text);

/// The 2 of `$2` or `${2}`.
std::optional<unsigned> operand_number(std::string_view operand);

/// The parts of `{$0,$1}`, or the operand itself.
std::vector<std::string> vector_parts(std::string_view operand);

/// Whether the instruction only computes registers from registers.
bool is_register_arithmetic(const PtxInstruction& instruction);

}  // namespace oxide::ir
