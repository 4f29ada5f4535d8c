#include "frontend/reporter.hpp"

#include <clang/Basic/Diagnostic.h>
#include <clang/Basic/SourceManager.h>

#include <set>
#include <tuple>

#include "frontend/source_order.hpp"

namespace oxide::frontend {
namespace {

void put_in_order(rules::Diagnostics& diagnostics, const clang::SourceManager& sources) {
  std::set<std::tuple<rules::Id, clang::SourceLocation, std::string>> seen;
  std::erase_if(diagnostics, [&](const rules::Diagnostic& diagnostic) {
    return !seen.emplace(diagnostic.id, diagnostic.where, diagnostic.message).second;
  });
  sort_by_source(diagnostics, sources, [](const rules::Diagnostic& diagnostic) { return diagnostic.where; });
}

}  // namespace

Place place_of(clang::SourceLocation where, const clang::SourceManager& sources) {
  const clang::PresumedLoc presumed = sources.getPresumedLoc(sources.getFileLoc(where));
  if (presumed.isInvalid()) return {};
  const char* const end = sources.getCharacterData(sources.getFileLoc(where));
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  const unsigned characters = std::count_if(end - (presumed.getColumn() - 1), end, starts_character);
  return {presumed.getFilename(), presumed.getLine(), presumed.getColumn(), characters + 1};
}

std::vector<Finding> to_findings(rules::Diagnostics diagnostics, const clang::SourceManager& sources) {
  put_in_order(diagnostics, sources);
  std::vector<Finding> findings;
  for (const rules::Diagnostic& diagnostic : diagnostics) {
    Finding finding{diagnostic.id, diagnostic.is_error, place_of(diagnostic.where, sources), diagnostic.message};
    for (const rules::Note& note : diagnostic.notes) {
      finding.notes.push_back({place_of(note.where, sources), note.message, note.insertion});
    }
    finding.witness = diagnostic.witness;
    findings.push_back(std::move(finding));
  }
  return findings;
}

void print(rules::Diagnostics diagnostics, clang::DiagnosticsEngine& engine) {
  put_in_order(diagnostics, engine.getSourceManager());
  for (const rules::Diagnostic& diagnostic : diagnostics) {
    const auto level = diagnostic.is_error ? clang::DiagnosticsEngine::Error : clang::DiagnosticsEngine::Warning;
    engine.Report(diagnostic.where, engine.getCustomDiagID(level, "%0 [%1]"))
        << diagnostic.message << llvm::StringRef(rules::name_of(diagnostic.id)) << diagnostic.range;
    for (const rules::Note& note : diagnostic.notes) {
      engine.Report(note.where, engine.getCustomDiagID(clang::DiagnosticsEngine::Note, "%0"))
          << note.message
          << (note.insertion.empty() ? clang::FixItHint()
                                     : clang::FixItHint::CreateInsertion(note.where, note.insertion));
    }
  }
}

}  // namespace oxide::frontend
