#include "comparison.hpp"

#include <algorithm>
#include <sstream>
#include <stdexcept>

#include "jit.hpp"
#include "trial.hpp"

namespace oxide::test {
namespace {

constexpr int kLaunches = 8, kAttempts = 400;

struct Search {
  int launches = 0;
  /// Empty if no launch broke the promise.
  std::string breach;
};

Search search_for_breach(const cpu::Image& image, const manifest::Kernel& kernel) {
  std::mt19937_64 random(1);
  Search search;
  for (int attempt = 0; attempt < kAttempts && search.launches < kLaunches && search.breach.empty(); ++attempt) {
    const Trial trial = random_trial(kernel, random);
    if (!is_small(kernel, trial) || !is_admitted(kernel, trial)) continue;
    ++search.launches;
    if (const auto fault = run(image, kernel, trial); fault && breaks_promise(*fault))
      search.breach = fault->message + "\nwith " + trial.describe();
  }
  return search;
}

/// An index may meet its check first, and a barrier that some threads miss may leave the rest waiting for them.
bool confirms(const cpu::Fault& fault, rules::Id id) {
  return breaks_promise(fault) || (fault.kind == cpu::Fault::Kind::Bounds && id == rules::Id::OutOfBounds) ||
         (fault.kind == cpu::Fault::Kind::Deadlock && id == rules::Id::DivergentBarrier);
}

Judgement replay_witnesses(const cpu::Image& image, const manifest::Kernel& kernel,
                           const frontend::KernelReport& report) {
  Result result = Result::Refuted;
  for (const frontend::Finding& finding : report.findings) {
    if (finding.id == rules::Id::Unproven || (finding.witness.empty() && report.findings.size() > 1)) continue;
    const Trial trial = witness_trial(kernel, finding.witness);
    const bool needs_data = trial.values.contains("memory.is_zero") && trial.values.at("memory.is_zero") == 0;
    if (needs_data || !is_small(kernel, trial)) {
      result = Result::RefutedUnreplayed;
      continue;
    }
    const std::optional<cpu::Fault> fault = run(image, kernel, trial);
    if (fault && confirms(*fault, finding.id)) continue;
    if (fault && fault->kind != cpu::Fault::Kind::Deadlock) {
      result = Result::RefutedAndStopped;
      continue;
    }
    std::string detail = finding.message;
    for (const frontend::Note& note : finding.notes) detail += "\n" + note.message;
    return {Result::FalseWitness, detail + "\nbut with " + trial.describe() +
                                      "\nthe executor finds: " + (fault ? fault->message : "nothing")};
  }
  return {result, ""};
}

Judgement compare(const cpu::Image& image, const manifest::Kernel& kernel, const frontend::KernelReport& report) {
  if (report.verdict == manifest::Verdict::Fault) return replay_witnesses(image, kernel, report);
  const Search search = search_for_breach(image, kernel);
  if (report.verdict == manifest::Verdict::Unproven)
    return {search.breach.empty() ? Result::UnprovenAndClean : Result::UnprovenAndFaulty,
            report.findings.front().message};
  if (search.launches != 0) return {search.breach.empty() ? Result::Proved : Result::FalseProof, search.breach};
  std::string clauses = "rank " + std::to_string(kernel.contract.rank);
  for (const manifest::Clause& clause : kernel.contract.inferred) clauses += "\n" + clause.condition;
  return {Result::ProvedUntried, clauses};
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    if (!line.empty()) lines.push_back(line);
  return lines;
}

/// The kernel without this line; or without the block that it opens, and without just that block's braces.
std::vector<std::string> shorter_forms(const std::vector<std::string>& lines, std::size_t first) {
  const auto without = [&](auto is_dropped) {
    std::string text;
    for (std::size_t line = 0; line < lines.size(); ++line)
      if (!is_dropped(line)) text += lines[line] + "\n";
    return text;
  };
  if (lines[first].starts_with('}')) return {};
  std::size_t last = first;
  for (int depth = lines[first].ends_with('{'); depth > 0;) {
    ++last;
    depth += lines[last].ends_with('{') - lines[last].starts_with('}');
  }
  std::vector<std::string> forms{without([&](std::size_t line) { return line >= first && line <= last; })};
  if (last != first) forms.push_back(without([&](std::size_t line) { return line == first || line == last; }));
  return forms;
}

bool gives(const std::string& kernel, Result result) {
  try {
    return judge({kernel}).front().result == result;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

const char* to_string(Result result) {
  constexpr const char* kNames[] = {"proved",
                                    "refuted",
                                    "refuted, not replayed",
                                    "refuted, stopped early",
                                    "unproven and faulty",
                                    "unproven and clean",
                                    "proved, not run",
                                    "false proof",
                                    "false witness"};
  return kNames[static_cast<int>(result)];
}

std::vector<Judgement> judge(const std::vector<std::string>& kernels) {
  const auto name = [](std::size_t index) { return "kernel" + std::to_string(index); };
  std::string text = "#include \"" OXIDE_FOLDER "/prelude.hpp\"\n";
  for (std::size_t index = 0; index < kernels.size(); ++index)
    text += "#undef NAME\n#define NAME " + name(index) + "\n" + kernels[index] + "\n";
  const TemporaryFile source(text);

  const frontend::Outcome checked = run_device_pass(source.path(), {"-fsyntax-only", "-w"});
  if (checked.status == frontend::Status::Failure) throw std::runtime_error(checked.log);
  const JitModule module(source.path(), {.sanitize = true, .optimize = false}, {"-DUNCHECKED", "-w"});
  std::vector<Judgement> judgements;
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    const auto kernel = std::ranges::find(checked.report.manifest->kernels, name(index), &manifest::Kernel::name);
    const auto report = std::ranges::find(checked.report.kernels, name(index), &frontend::KernelReport::name);
    judgements.push_back(compare(module.image(), *kernel, *report));
  }
  return judgements;
}

std::string reduce(std::string kernel, Result result) {
  std::vector<std::string> lines = lines_of(kernel);
  for (std::size_t line = lines.size() - 1; line > 0; --line) {
    for (std::string& form : shorter_forms(lines, line)) {
      if (!gives(form, result)) continue;
      kernel = std::move(form);
      lines = lines_of(kernel);
      break;
    }
  }
  return kernel;
}

}  // namespace oxide::test
