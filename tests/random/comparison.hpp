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
  /// With a witness that is too large to run, or that needs particular values in memory.
  RefutedUnreplayed,
  /// With a witness whose launch traps, or misuses a barrier, before it gets to the fault.
  RefutedAndStopped,
  UnprovenAndFaulty,
  /// No launch that was tried broke the promise.
  UnprovenAndClean,
  /// Proved, under a contract that admits none of the launches that were tried.
  ProvedUntried,

  // Disagreements.
  FalseProof,
  FalseWitness,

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
