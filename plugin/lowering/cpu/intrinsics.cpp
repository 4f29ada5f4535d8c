#include "lowering/cpu/intrinsics.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Instructions.h>

namespace oxide::lowering::cpu {

using namespace llvm;

namespace {

using Spelling = std::pair<StringLiteral, StringLiteral>;

/// By the start of the name.
constexpr Spelling kWholeInstructions[] = {{"d2i.lo", "mov.b64 {$0, high}, $1"},
                                           {"d2i.hi", "mov.b64 {low, $0}, $1"},
                                           {"lohi.i2d", "mov.b64 $0, {$1, $2}"},
                                           {"prmt", "prmt.b32 $0, $1, $2, $3"},
                                           {"pm.event", "pmevent"},
                                           {"fence.mbarrier", "fence.mbarrier_init"},
                                           {"cp.async.bulk.commit.group", "cp.async.bulk.commit_group"},
                                           {"cp.async.bulk.wait.group", "cp.async.bulk.wait_group"}};

/// The other words of an intrinsic's name are PTX's own.
constexpr Spelling kWords[] = {
    {"fmin", "min"},      {"fmax", "max"},     {"fabs", "abs"},      {"mulhi", "mul.hi"},  {"nan", "NaN"},
    {"floor", "cvt.rmi"}, {"ceil", "cvt.rpi"}, {"trunc", "cvt.rzi"}, {"round", "cvt.rni"}, {"saturate", "cvt.sat"},
    {"f", "f32"},         {"ff", "f32"},       {"d", "f64"},         {"h", "f16"},         {"v2f16", "f16x2"},
    {"v2bf16", "bf16x2"}, {"s", "s16"},        {"us", "u16"},        {"i", "s32"},         {"ui", "u32"},
    {"ll", "s64"},        {"ull", "u64"}};

StringRef ptx_word(StringRef word) {
  const Spelling* found = find_if(kWords, [&](const Spelling& entry) { return entry.first == word; });
  return found == std::end(kWords) ? word : StringRef(found->second);
}

/// `f2ull.rz` is `cvt.rzi.u64.f32`.
std::string conversion_name(StringRef types, ArrayRef<StringRef> modifiers) {
  const auto [from, to] = types.split('2');
  const StringRef target = ptx_word(to);
  const bool to_integer = target.starts_with("s") || target.starts_with("u");
  std::string name = "cvt.";
  for (const StringRef modifier : modifiers) name += modifier.str() + (to_integer && modifier.size() == 2 ? "i." : ".");
  return name + target.str() + "." + ptx_word(from).str();
}

}  // namespace

std::string intrinsic_as_ptx(const CallInst& call) {
  StringRef name = call.getCalledFunction()->getName();
  name.consume_front("llvm.nvvm.");
  for (const auto& [prefix, instruction] : kWholeInstructions)
    if (name == prefix || (prefix.contains('.') && name.starts_with(prefix))) return instruction.str();

  SmallVector<StringRef> words(split(name, '.'));
  std::string text;
  if (words[0].contains('2') && words[0] != "ex2" && words[0] != "lg2") {
    text = conversion_name(words[0], ArrayRef(words).drop_front());
  } else {
    for (StringRef& word : words) word = ptx_word(word);
    if (words[0].starts_with("cvt")) words.push_back(StringRef(words.back()));
    text = join(words, ".");
  }
  const unsigned operands = call.arg_size() + !call.getType()->isVoidTy();
  for (unsigned operand = 0; operand < operands; ++operand) text += (operand ? ", $" : " $") + std::to_string(operand);
  return text;
}

}  // namespace oxide::lowering::cpu
