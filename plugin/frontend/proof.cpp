#include "frontend/proof.hpp"

#include <clang/AST/Attr.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Regex.h>

#include "attributes/marks.hpp"
#include "frontend/scratch_copy.hpp"
#include "frontend/source_map.hpp"
#include "manifest/expression.hpp"
#include "prover/prover.hpp"

namespace oxide::frontend {
namespace {

using prover::FindingKind;
using rules::Id;

constexpr std::size_t kMaxCallerNotes = 4;

Id id_of(FindingKind kind) {
  switch (kind) {
    case FindingKind::Race:
      return Id::Race;
    case FindingKind::DivergentBarrier:
      return Id::DivergentBarrier;
    case FindingKind::DivergentWarp:
      return Id::DivergentWarp;
    case FindingKind::OutOfBounds:
      return Id::OutOfBounds;
    case FindingKind::Unproven:
      return Id::Unproven;
    case FindingKind::Unsatisfiable:
      return Id::Attribute;
  }
  llvm_unreachable("every kind has an id");
}

bool is_fault(const prover::Finding& finding) { return finding.certain || finding.kind == FindingKind::Unsatisfiable; }

/// A condition in the grammar of contracts, as an oxide kernel writes it.
std::string as_source(std::string condition) {
  for (const auto& [pattern, source] : {std::pair{"(block|grid)Dim\\.([xyz])", "oxide::thread::\\1Dim_\\2()"},
                                        std::pair{"shared_mem_bytes", "oxide::DynamicSharedArray<>::len()"}}) {
    const llvm::Regex name(pattern);
    while (name.match(condition)) condition = name.sub(source, condition);
  }
  return condition;
}

/// `__builtin_assume` works in the operands' own types, where a product could overflow.
manifest::Expression with_wide_products(manifest::Expression expression) {
  using Kind = manifest::Expression::Kind;
  for (manifest::Expression& operand : expression.operands) operand = with_wide_products(std::move(operand));
  if (expression.kind == Kind::Multiply && expression.operands.front().kind != Kind::Multiply) {
    manifest::Expression& first = expression.operands.front();
    first = {.kind = Kind::Multiply, .operands = {{.kind = Kind::Name, .name = "1LL"}, first}};
  }
  return expression;
}

rules::Note suggest_expects(const rules::Kernel& kernel, const std::string& condition) {
  const std::string call =
      kernel.is_plain
          ? "__builtin_assume(" + manifest::to_string(with_wide_products(manifest::parse_expression(condition))) + ");"
          : "oxide::expects(" + as_source(condition) + ");";
  return {kernel.function->getBody()->getBeginLoc().getLocWithOffset(1),
          "if every launch has " + condition + ", say so", "\n  " + call};
}

rules::Note suggest_block(const rules::Kernel& kernel, const manifest::Extents& block) {
  const std::size_t rank = block[2] > 1 ? 3 : block[1] > 1 ? 2 : 1;
  const auto extents = llvm::make_range(block.begin(), block.begin() + rank);
  const std::string shape = llvm::formatv("if blocks are always of {0:$[ x ]} threads, ", extents);
  if (kernel.is_plain) {
    return {kernel.function->getLocation(), llvm::formatv("{0}check with --block={1:$[,]}", shape, extents)};
  }
  return {attributes::find(*kernel.function, attributes::Mark::Kernel)->getLocation(), shape + "say so",
          llvm::formatv("oxide::block({0}), ", extents)};
}

rules::Diagnostic diagnose(const rules::Unit& unit, const rules::Kernel& kernel, const SourceMap& map,
                           const prover::Finding& finding) {
  const std::vector<SourceSite> sites = map.sites(finding.where);
  rules::Diagnostic diagnostic{.id = id_of(finding.kind),
                               .owner = kernel.function,
                               .where = sites.front().where,
                               .message = finding.message,
                               .range = sites.front().range,
                               .is_error = is_fault(finding) || !kernel.is_plain,
                               .witness = finding.witness};
  if (finding.kind == FindingKind::Unsatisfiable && kernel.first_expects.isValid()) {
    diagnostic.where = kernel.first_expects;
  }
  for (const prover::Note& note : finding.notes) {
    diagnostic.notes.push_back({note.where ? map.sites(note.where).front().where : diagnostic.where, note.message});
  }
  for (std::size_t caller = 1; caller < sites.size() && caller <= kMaxCallerNotes; ++caller) {
    const std::string& callee = sites[caller - 1].function;
    diagnostic.notes.push_back({sites[caller].where, callee.starts_with("operator()")
                                                         ? "in the call here"
                                                         : "'" + callee + "' is called here"});
  }
  if (!unit.origins.is_visible(kernel.function->getLocation())) return diagnostic;
  if (finding.suggested_expects) diagnostic.notes.push_back(suggest_expects(kernel, *finding.suggested_expects));
  if (finding.suggested_block) diagnostic.notes.push_back(suggest_block(kernel, *finding.suggested_block));
  return diagnostic;
}

}  // namespace

Proof prove_kernel(const rules::Unit& unit, const rules::Kernel& kernel, llvm::Function& function,
                   const Options& options) {
  manifest::Kernel model = kernel.model;
  if (!model.contract.block) model.contract.block = options.block;
  const auto copy = scratch_copy(function);
  const prover::Dialect dialect = kernel.is_plain ? prover::Dialect::PlainCuda : prover::Dialect::Oxide;
  prover::Result result = prover::prove({*copy, model, dialect, options.grid, options.shared_bytes});

  Proof proof{manifest::Verdict::Proved, std::move(result.contract), result.writes_globals, result.may_overflow};
  if (result.findings.empty()) return proof;
  proof.verdict = llvm::any_of(result.findings, is_fault) ? manifest::Verdict::Fault : manifest::Verdict::Unproven;
  const SourceMap map(unit, kernel.reach);
  for (const prover::Finding& finding : result.findings) {
    proof.diagnostics.push_back(diagnose(unit, kernel, map, finding));
  }
  return proof;
}

}  // namespace oxide::frontend
