// The prover's verdicts beside what the sanitizer sees.
#pragma once

#include <string>
#include <vector>

namespace oxide::test {

enum class Result {
  /// And no admitted launch broke the promise.
  Proved,
  /// And every witness showed a fault.
  Refuted,
  /// With a witness that is too large to run.
  RefutedUnreplayed,
  UnprovenAndFaulty,
  /// No launch that was tried broke the promise.
  UnprovenAndClean,

  // Disagreements.
  FalseProof,
  FalseWitness,
  /// Proved, under a contract that admits none of the launches that were tried.
  EmptyContract,
};

inline bool is_disagreement(Result result) { return result >= Result::FalseProof; }

const char* to_string(Result result);

struct Judgement {
  Result result;
  /// The launch and the fault, or the prover's message.
  std::string detail;
};

/// Each kernel is text from kernels.grammar. They are compiled as one file; std::runtime_error says if that fails.
std::vector<Judgement> judge(const std::vector<std::string>& kernels);

/// Drops lines for as long as the result stays the same.
std::string reduce(std::string kernel, Result result);

}  // namespace oxide::test
