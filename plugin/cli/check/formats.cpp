#include "cli/check/formats.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/WithColor.h>

#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/check/uri.hpp"
#include "manifest/json.hpp"

namespace oxide::cli {
namespace {

namespace fs = std::filesystem;
using frontend::Finding;
using frontend::Place;
using manifest::Verdict;
using Json = nlohmann::ordered_json;

constexpr llvm::StringLiteral kUncheckedReason = "nothing instantiates this template";

llvm::raw_ostream::Colors colour_of(Verdict verdict) {
  if (verdict == Verdict::Fault) return llvm::raw_ostream::RED;
  return verdict == Verdict::Unproven ? llvm::raw_ostream::MAGENTA : llvm::raw_ostream::GREEN;
}

void print_line(llvm::raw_ostream& out, std::string_view word, llvm::raw_ostream::Colors colour,
                const std::string& name, const Place& place) {
  llvm::WithColor(out, colour, true) << llvm::formatv("{0,-10}", word);
  out << name << "  " << place.file << ":" << place.line;
}

std::string dump(const Json& document) { return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

const char* severity_of(const Finding& finding) { return finding.is_error ? "error" : "warning"; }

Json with_place(Json object, const Place& place) {
  object.update({{"file", place.file}, {"line", place.line}, {"column", place.column}});
  return object;
}

Json to_json(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    Json entry = with_place({{"id", rules::name_of(finding.id)}, {"severity", severity_of(finding)}}, finding.place);
    entry["message"] = finding.message;
    entry["notes"] = Json::array();
    for (const frontend::Note& note : finding.notes) {
      entry["notes"].push_back(with_place(Json::object(), note.place));
      entry["notes"].back()["message"] = note.message;
      if (!note.insertion.empty()) entry["notes"].back()["insert"] = note.insertion;
    }
    for (const auto& [name, value] : finding.witness) entry["witness"][name] = value;
    list.push_back(std::move(entry));
  }
  return list;
}

/// Code hosts want paths from the top of the checkout, which is where they run the command.
Json sarif_file(const fs::path& file) {
  const fs::path absolute = fs::absolute(file).lexically_normal();
  const fs::path relative = absolute.lexically_relative(fs::current_path());
  return {{"uri", *relative.begin() == ".." ? file_uri(absolute) : percent_encode(relative.string())}};
}

Json sarif_location(const Place& place) {
  return {{"physicalLocation",
           {{"artifactLocation", sarif_file(place.file)},
            {"region", {{"startLine", place.line}, {"startColumn", place.character}}}}}};
}

Json sarif_fix(const frontend::Note& note) {
  const Json empty_region{
      {"startLine", note.place.line}, {"startColumn", note.place.character}, {"endColumn", note.place.character}};
  const Json replacement{{"deletedRegion", empty_region}, {"insertedContent", {{"text", note.insertion}}}};
  const Json change{{"artifactLocation", sarif_file(note.place.file)}, {"replacements", Json::array({replacement})}};
  return {{"description", {{"text", note.message}}}, {"artifactChanges", Json::array({change})}};
}

Json sarif_result(const Finding& finding) {
  Json result{{"ruleId", rules::name_of(finding.id)},
              {"ruleIndex", static_cast<int>(finding.id)},
              {"level", severity_of(finding)},
              {"message", {{"text", finding.message}}},
              {"locations", Json::array({sarif_location(finding.place)})}};
  for (const auto& [index, note] : llvm::enumerate(finding.notes)) {
    Json related = sarif_location(note.place);
    related.update({{"id", index}, {"message", {{"text", note.message}}}});
    result["relatedLocations"].push_back(std::move(related));
    if (!note.insertion.empty()) result["fixes"].push_back(sarif_fix(note));
  }
  return result;
}

Json sarif_invocation(const std::vector<CheckedFile>& files) {
  Json invocation{{"executionSuccessful", true}, {"toolExecutionNotifications", Json::array()}};
  Json& notices = invocation["toolExecutionNotifications"];
  for (const CheckedFile& file : files) {
    if (file.outcome.status == frontend::Status::Failure) {
      invocation["executionSuccessful"] = false;
      notices.push_back({{"level", "error"}, {"message", {{"text", "could not compile " + file.path.string()}}}});
    }
    for (const frontend::UncheckedTemplate& kernel : file.outcome.report.unchecked) {
      notices.push_back({{"level", "note"},
                         {"message", {{"text", "'" + kernel.name + "' was not checked: " + kUncheckedReason.str()}}},
                         {"locations", Json::array({sarif_location(kernel.place)})}});
    }
  }
  return invocation;
}

}  // namespace

void print_verdicts(const CheckedFile& file, llvm::raw_ostream& out) {
  for (const frontend::KernelReport& kernel : file.outcome.report.kernels) {
    print_line(out, manifest::to_string(kernel.verdict), colour_of(kernel.verdict), kernel.name, kernel.place);
    out << "\n";
  }
  for (const frontend::UncheckedTemplate& kernel : file.outcome.report.unchecked) {
    print_line(out, "unchecked", llvm::raw_ostream::YELLOW, kernel.name, kernel.place);
    out << "  (" << kUncheckedReason << ")\n";
  }
}

void print_totals(const std::vector<CheckedFile>& files, llvm::raw_ostream& out) {
  std::map<Verdict, unsigned> verdicts;
  std::size_t kernels = 0;
  std::size_t unchecked = 0;
  std::size_t failures = 0;
  for (const CheckedFile& file : files) {
    for (const frontend::KernelReport& kernel : file.outcome.report.kernels) ++verdicts[kernel.verdict];
    kernels += file.outcome.report.kernels.size() + file.outcome.report.unchecked.size();
    unchecked += file.outcome.report.unchecked.size();
    failures += file.outcome.status == frontend::Status::Failure;
  }
  out << kernels << (kernels == 1 ? " kernel" : " kernels");
  const char* separator = ": ";
  for (const auto& [verdict, count] : verdicts) {
    out << std::exchange(separator, ", ") << count << " " << manifest::to_string(verdict);
  }
  if (unchecked > 0) out << separator << unchecked << " unchecked";
  if (failures > 0) out << "; " << failures << (failures == 1 ? " file" : " files") << " did not compile";
  out << "\n";
}

std::string to_json(const std::vector<CheckedFile>& files) {
  Json document{
      {"kernels", Json::array()}, {"unchecked", Json::array()}, {"findings", Json::array()}, {"failed", Json::array()}};
  for (const CheckedFile& file : files) {
    const frontend::Report& report = file.outcome.report;
    for (const frontend::KernelReport& kernel : report.kernels) {
      Json entry = with_place({{"name", kernel.name}, {"verdict", manifest::to_string(kernel.verdict)}}, kernel.place);
      entry["milliseconds"] = std::round(kernel.milliseconds * 100) / 100;
      entry["findings"] = to_json(kernel.findings);
      document["kernels"].push_back(std::move(entry));
    }
    for (const frontend::UncheckedTemplate& kernel : report.unchecked) {
      document["unchecked"].push_back(with_place({{"name", kernel.name}}, kernel.place));
    }
    for (const Json& finding : to_json(report.findings)) document["findings"].push_back(finding);
    if (file.outcome.status == frontend::Status::Failure) document["failed"].push_back(file.path.string());
  }
  return dump(document);
}

std::string to_sarif(const std::vector<CheckedFile>& files) {
  Json rules = Json::array();
  for (const rules::IdInfo& id : rules::kIds) {
    rules.push_back({{"id", id.name},
                     {"shortDescription", {{"text", id.summary}}},
                     {"help", {{"text", "Run 'oxide explain " + std::string(id.name) + "'."}}}});
  }
  // A fault in a shared helper or header belongs to many kernels, and is one result.
  Json results = Json::array();
  std::set<std::string> seen;
  const auto add = [&](const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) {
      Json result = sarif_result(finding);
      if (seen.insert(dump(result)).second) results.push_back(std::move(result));
    }
  };
  for (const CheckedFile& file : files) {
    for (const frontend::KernelReport& kernel : file.outcome.report.kernels) add(kernel.findings);
    add(file.outcome.report.findings);
  }
  const Json run{{"tool", {{"driver", {{"name", "oxide"}, {"version", OXIDE_VERSION}, {"rules", rules}}}}},
                 {"invocations", Json::array({sarif_invocation(files)})},
                 {"columnKind", "unicodeCodePoints"},
                 {"results", results}};
  return dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({run})}});
}

}  // namespace oxide::cli
