#include "ir/ptx.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

namespace oxide::ir {
namespace {

using llvm::StringRef;

constexpr StringRef kArithmetic[] = {
    "abs",      "add",   "and",          "bfe",      "bfi",       "bfind",     "bmsk",  "brev",  "clz",   "cnot",
    "copysign", "cos",   "createpolicy", "cvt",      "cvta",      "div",       "dp2a",  "dp4a",  "ex2",   "fma",
    "fns",      "lg2",   "lop3",         "mad",      "mad24",     "max",       "min",   "mov",   "mul",   "mul24",
    "neg",      "not",   "or",           "popc",     "prmt",      "rcp",       "rem",   "rsqrt", "sad",   "selp",
    "set",      "setp",  "shf",          "shl",      "shr",       "sin",       "slct",  "sqrt",  "sub",   "szext",
    "tanh",     "testp", "xor",          "vabsdiff", "vabsdiff2", "vabsdiff4", "vadd",  "vadd2", "vadd4", "vavrg2",
    "vavrg4",   "vmad",  "vmax",         "vmax2",    "vmax4",     "vmin",      "vmin2", "vmin4", "vset",  "vset2",
    "vset4",    "vshl",  "vshr",         "vsub",     "vsub2",     "vsub4"};

/// LLVM spells a literal brace `$(` or `$)`.
std::string plain_text(StringRef text) {
  std::string plain;
  while (!text.empty()) {
    if (text.starts_with("//")) {
      text = text.drop_until([](char c) { return c == '\n'; });
    } else if (text.consume_front("/*")) {
      text = text.split("*/").second;
      plain += ' ';
    } else if (text.consume_front("$(")) {
      plain += '{';
    } else if (text.consume_front("$)")) {
      plain += '}';
    } else {
      plain += text.front();
      text = text.drop_front();
    }
  }
  return plain;
}

std::vector<std::string> split_operands(StringRef text) {
  std::vector<std::string> operands;
  int depth = 0;
  for (const char c : text) {
    if (llvm::isSpace(c)) continue;
    if (operands.empty()) operands.emplace_back();
    depth += (c == '{' || c == '[') - (c == '}' || c == ']');
    if (c == ',' && depth == 0) {
      operands.emplace_back();
    } else {
      operands.back() += c;
    }
  }
  return operands;
}

}  // namespace

bool PtxInstruction::has(std::string_view word) const { return llvm::is_contained(words, word); }

bool PtxInstruction::starts_with(std::string_view prefix) const {
  return StringRef(llvm::join(words, ".") + ".").starts_with(std::string(prefix) + ".");
}

std::optional<std::vector<PtxInstruction>> parse_ptx(std::string_view text) {
  const std::string plain = plain_text(text);
  std::vector<PtxInstruction> instructions;
  for (StringRef statement : llvm::split(plain, ';')) {
    statement = statement.ltrim(" \t\r\n{}").rtrim();
    if (statement.empty() || statement.starts_with(".reg")) continue;
    PtxInstruction instruction;
    if (statement.starts_with("@")) {
      instruction.predicated = true;
      instruction.guard = statement.take_until(llvm::isSpace).drop_front();
      statement = statement.drop_until(llvm::isSpace).ltrim();
    }
    const StringRef name =
        statement.take_while([](char c) { return llvm::isAlnum(c) || c == '.' || c == '_' || c == ':'; });
    const StringRef rest = statement.drop_front(name.size());
    const bool is_label = name.split('.').first.contains(':') || rest.ltrim().starts_with(":");
    if (name.empty() || !llvm::isAlpha(name.front()) || is_label) return std::nullopt;
    for (const StringRef word : llvm::split(name, '.')) instruction.words.push_back(word.str());
    instruction.operands = split_operands(rest);
    instructions.push_back(std::move(instruction));
  }
  return instructions;
}

std::optional<unsigned> operand_number(std::string_view operand) {
  StringRef text = operand;
  if (!text.consume_front("$")) return std::nullopt;
  if (text.consume_front("{") && !text.consume_back("}")) return std::nullopt;
  unsigned number = 0;
  return text.getAsInteger(10, number) ? std::nullopt : std::optional(number);
}

std::vector<std::string> vector_parts(std::string_view operand) {
  StringRef text = operand;
  if (text.consume_front("{") && text.consume_back("}")) return split_operands(text);
  return {std::string(operand)};
}

bool is_register_arithmetic(const PtxInstruction& instruction) {
  const auto reaches_out = [](StringRef operand) { return operand.contains('[') || operand.contains('%'); };
  return llvm::is_contained(kArithmetic, instruction.opcode()) && llvm::none_of(instruction.operands, reaches_out);
}

}  // namespace oxide::ir
