// Generates kernels, and fails if the prover and the sanitizer disagree about one.
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>

#include <iostream>
#include <map>

#include "comparison.hpp"
#include "grammar.hpp"

namespace {

using namespace oxide::test;
namespace cl = llvm::cl;

cl::OptionCategory category("Options");
cl::opt<unsigned> first("first", cl::cat(category), cl::desc("The first seed"), cl::init(0));
cl::opt<unsigned> count("count", cl::cat(category), cl::desc("How many kernels"), cl::init(300));
cl::opt<bool> reducing("reduce", cl::cat(category), cl::desc("Drop the lines that a kernel's result does not need"));
cl::opt<std::string> shown("show", cl::cat(category), cl::desc("Also print the kernels with this result"));

constexpr unsigned kKernelsInFile = 50;
/// By the seed: some kernels are right throughout, most have one slip or none, and some have several.
constexpr unsigned kMissPercents[] = {0, 8, 8, 20};

void print(unsigned seed, std::string kernel, Judgement judgement) {
  if (reducing) {
    kernel = reduce(kernel, judgement.result);
    judgement = judge({kernel}).front();
  }
  std::cout << "/* Seed " << seed << ", " << to_string(judgement.result) << ": " << judgement.detail << " */\n"
            << kernel << '\n'
            << std::flush;
}

}  // namespace

int main(int argc, char** argv) {
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv);
  const Grammar grammar((*llvm::MemoryBuffer::getFile(OXIDE_FOLDER "/kernels.grammar"))->getBuffer());

  std::map<Result, unsigned> totals;
  for (unsigned start = first; start < first + count; start += kKernelsInFile) {
    std::vector<std::string> kernels;
    for (unsigned seed = start; seed < std::min(start + kKernelsInFile, first + count); ++seed)
      kernels.push_back(grammar.expand("kernel", seed, kMissPercents[seed % std::size(kMissPercents)]));
    const std::vector<Judgement> judgements = judge(kernels);
    for (unsigned index = 0; index < kernels.size(); ++index) {
      const Result result = judgements[index].result;
      ++totals[result];
      if (is_disagreement(result) || shown == to_string(result))
        print(start + index, kernels[index], judgements[index]);
    }
  }
  for (const auto& [result, total] : totals) std::cout << total << "\t" << to_string(result) << "\n";
  return is_disagreement(totals.rbegin()->first);
}
