#include "frontend/analysis.hpp"

#include <clang/AST/DeclTemplate.h>
#include <clang/Frontend/CompilerInstance.h>

#include <chrono>
#include <functional>

#include "frontend/effects.hpp"
#include "frontend/inventory.hpp"
#include "frontend/layout.hpp"
#include "frontend/names.hpp"
#include "frontend/proof.hpp"
#include "frontend/proof_module.hpp"
#include "frontend/reporter.hpp"
#include "frontend/unsafe_regions.hpp"
#include "rules/rules.hpp"

namespace oxide::frontend {
namespace {

using manifest::Verdict;
using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// The function that a parameter or a local belongs to, or else the declaration itself.
const clang::Decl* owner_of(const rules::Diagnostic& diagnostic) {
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(diagnostic.owner->getDeclContext());
  return (function ? function : diagnostic.owner)->getCanonicalDecl();
}

bool is_believed(const rules::Reached& reached) { return !reached.code->hasBody() && promises_effects(*reached.code); }

class Analysis {
 public:
  Analysis(clang::CompilerInstance& compiler, const Options& options, const rules::Origins& origins,
           const Inventory& inventory, Report& report)
      : compiler_(compiler),
        options_(options),
        inventory_(inventory),
        report_(report),
        graph_(origins),
        unit_{compiler.getSema(), compiler.getASTContext(), origins, graph_} {}

  void run() {
    inventory_.fill(unit_, options_);
    for (rules::Kernel& kernel : unit_.kernels) describe(kernel);
    run_rules();
    if (compiler_.getLangOpts().CUDAIsDevice) run_proofs();
    report_file();
  }

 private:
  void describe(rules::Kernel& kernel) {
    manifest::Kernel& model = kernel.model;
    model.name = entity_name(*kernel.declaration);
    model.doc = documentation(*kernel.declaration);
    if (model.doc.empty()) model.doc = documentation(*kernel.function);
    describe_arguments(*kernel.function, model);
    model.unsafe = list_regions(unit_, kernel);
    rules::read_shape(unit_, kernel, faults_);
    if (!kernel.is_plain) rules::read_expects(unit_, kernel, faults_);
  }

  void run_rules() {
    for (const auto rule :
         {rules::check_attributes, rules::check_expects_placement, rules::check_storage, rules::check_signatures,
          rules::check_witnesses, rules::check_unsafe, rules::check_launches, rules::check_typestate}) {
      rule(unit_, faults_);
    }
    if (compiler_.getLangOpts().CUDAIsDevice) rules::check_arch(unit_, compiler_.getTargetOpts().CPU, faults_);
  }

  rules::Diagnostics faults_in(const clang::Decl& root, const std::vector<rules::Reached>& reach) const {
    rules::Diagnostics found;
    if (faults_.empty()) return found;
    llvm::DenseSet<const clang::Decl*> parts{root.getCanonicalDecl()};
    for (const rules::Reached& reached : reach) parts.insert(reached.code->getCanonicalDecl());
    llvm::copy_if(faults_, std::back_inserter(found), [&](const rules::Diagnostic& fault) {
      return parts.contains(owner_of(fault)) || parts.contains(fault.owner->getCanonicalDecl());
    });
    return found;
  }

  rules::Diagnostics faults_in(const rules::Kernel& kernel) const {
    return faults_in(*kernel.declaration, kernel.reach);
  }

  /// One cause gives one diagnostic, so code that breaks a rule is not proved as well.
  llvm::SetVector<const clang::ValueDecl*> code_to_prove() const {
    llvm::SetVector<const clang::ValueDecl*> code;
    const auto add = [&](const std::vector<rules::Reached>& reach) {
      for (const rules::Reached& reached : reach) code.insert(reached.code);
    };
    for (const rules::Kernel& kernel : unit_.kernels) {
      if (faults_in(kernel).empty()) add(kernel.reach);
    }
    for (const clang::FunctionDecl* function : unit_.functions) {
      if (!promises_effects(*function)) continue;
      const std::vector<rules::Reached> reach = graph_.reach(*function);
      if (inventory_.is_intact(reach) && faults_in(*function, reach).empty()) add(reach);
    }
    return code;
  }

  void run_proofs() {
    const llvm::SetVector<const clang::ValueDecl*> code = code_to_prove();
    const std::vector<const clang::VarDecl*> constants = inventory_.constants();
    if (code.empty() && unit_.kernels.empty() && constants.empty()) return;
    const ProofModule module(compiler_, code.getArrayRef());
    if (!module.is_valid()) {
      report_.has_invalid_source = true;
      return;
    }
    for (const clang::ValueDecl* piece : code) {
      const auto* definition = llvm::dyn_cast<clang::FunctionDecl>(piece);
      llvm::Function* function = definition && promises_effects(*piece) ? module.function(*definition) : nullptr;
      if (function) verify_effects(unit_, *definition, *function, faults_);
    }

    const double shared_milliseconds = milliseconds_since(start_) / std::max<std::size_t>(unit_.kernels.size(), 1);
    for (rules::Kernel& kernel : unit_.kernels) {
      const Clock::time_point start = Clock::now();
      const rules::Diagnostics found = check(kernel, module);
      report_.kernels.push_back({kernel.model.name, place(*kernel.declaration), kernel.model.verdict,
                                 shared_milliseconds + milliseconds_since(start),
                                 to_findings(found, compiler_.getSourceManager())});
      for (const rules::Diagnostic& diagnostic : found) owners_in_kernels_.insert(diagnostic.owner);
      if (!kernel.is_plain) publish(kernel);
    }
    for (const clang::VarDecl* constant : constants) {
      report_.manifest->constants.push_back(describe_constant(*constant, module.symbol(*constant)));
      describe_types(unit_, constant->getType(), *report_.manifest);
    }
  }

  rules::Diagnostics check(rules::Kernel& kernel, const ProofModule& module) {
    manifest::Kernel& model = kernel.model;
    model.symbol = module.symbol(*kernel.function);
    model.verdict = Verdict::Fault;
    if (rules::Diagnostics faults = faults_in(kernel); !faults.empty()) return faults;
    llvm::Function* function = module.function(*kernel.function);
    Proof proof = prove_kernel(unit_, kernel, *function, options_);
    const bool takes_on_trust = !model.unsafe.empty() || llvm::any_of(kernel.reach, is_believed);
    model.verdict = proof.verdict == Verdict::Proved && takes_on_trust ? Verdict::Trusted : proof.verdict;
    model.contract = std::move(proof.contract);
    model.writes_globals = proof.writes_globals;
    model.may_overflow = proof.may_overflow;
    llvm::append_range(proof_findings_, proof.diagnostics);
    return proof.diagnostics;
  }

  void publish(const rules::Kernel& kernel) {
    report_.manifest->kernels.push_back(kernel.model);
    for (const clang::ParmVarDecl* parameter : kernel.function->parameters()) {
      describe_types(unit_, parameter->getType(), *report_.manifest);
    }
  }

  void report_file() {
    const auto is_in_kernel = [&](const rules::Diagnostic& fault) { return owners_in_kernels_.contains(fault.owner); };
    if (!options_.kernel.empty()) std::erase_if(faults_, std::not_fn(is_in_kernel));
    rules::Diagnostics outside = faults_;
    std::erase_if(outside, is_in_kernel);
    report_.findings = to_findings(outside, compiler_.getSourceManager());
    for (const clang::FunctionTemplateDecl* pattern : inventory_.uninstantiated_kernels(options_)) {
      report_.unchecked.push_back({entity_name(*pattern), place(*pattern)});
    }
    report_.has_host_code = inventory_.has_host_code();

    rules::Diagnostics all = faults_;
    llvm::append_range(all, proof_findings_);
    report_.has_errors = llvm::any_of(all, [](const rules::Diagnostic& diagnostic) { return diagnostic.is_error; });
    print(std::move(all), compiler_.getDiagnostics());
  }

  Place place(const clang::Decl& declaration) const {
    return place_of(declaration.getLocation(), compiler_.getSourceManager());
  }

  clang::CompilerInstance& compiler_;
  const Options& options_;
  const Inventory& inventory_;
  Report& report_;
  Clock::time_point start_ = Clock::now();
  rules::UseGraph graph_;
  rules::Unit unit_;
  /// What the rules found.
  rules::Diagnostics faults_;
  llvm::DenseSet<const clang::Decl*> owners_in_kernels_;
  rules::Diagnostics proof_findings_;
};

}  // namespace

void analyze(clang::CompilerInstance& compiler, const Options& options, const rules::Origins& origins,
             const Inventory& inventory, Report& report) {
  Analysis(compiler, options, origins, inventory, report).run();
}

}  // namespace oxide::frontend
