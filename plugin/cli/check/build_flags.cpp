#include "cli/check/build_flags.hpp"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>
#include <stdexcept>

#include "cli/toolchain.hpp"

namespace oxide::cli {
namespace {

namespace fs = std::filesystem;
using llvm::StringRef;

enum class Meaning { Path, Macro, Standard, Architecture, OptionsFile, Relocatable, Ignored };

/// An option that takes a value: in the next word, after `=`, or for a single letter straight after it.
struct Option {
  StringRef name;
  Meaning meaning;
  StringRef clang_name = name;
};

/// Both compilers' options. Where one name starts another, the longer comes first.
constexpr Option kOptions[] = {
    {"-I", Meaning::Path},
    {"--include-path", Meaning::Path, "-I"},
    {"-isystem", Meaning::Path},
    {"--system-include", Meaning::Path, "-isystem"},
    {"-iquote", Meaning::Path},
    {"-idirafter", Meaning::Path},
    {"-include-pch", Meaning::Ignored},
    {"-include", Meaning::Path},
    {"--pre-include", Meaning::Path, "-include"},
    {"-D", Meaning::Macro},
    {"--define-macro", Meaning::Macro, "-D"},
    {"-U", Meaning::Macro},
    {"--undefine-macro", Meaning::Macro, "-U"},
    {"-std", Meaning::Standard},
    {"--std", Meaning::Standard},
    {"-arch", Meaning::Architecture},
    {"--gpu-architecture", Meaning::Architecture},
    {"-gencode", Meaning::Architecture},
    {"--generate-code", Meaning::Architecture},
    {"--cuda-gpu-arch", Meaning::Architecture},
    {"--offload-arch", Meaning::Architecture},
    {"-optf", Meaning::OptionsFile},
    {"--options-file", Meaning::OptionsFile},
    {"@", Meaning::OptionsFile},
    {"-rdc", Meaning::Relocatable},
    {"--relocatable-device-code", Meaning::Relocatable},
    {"-Xcompiler", Meaning::Ignored},
    {"--compiler-options", Meaning::Ignored},
    {"-Xptxas", Meaning::Ignored},
    {"-Xcudafe", Meaning::Ignored},
    {"-Xlinker", Meaning::Ignored},
};

constexpr unsigned kMaxOptionsFiles = 64;

class FlagReader {
 public:
  FlagReader(fs::path folder, bool is_nvcc) : folder_(std::move(folder)), is_nvcc_(is_nvcc) {
    if (is_nvcc) flags_.language.emplace_back("-std=c++17");
  }

  void read(llvm::ArrayRef<std::string> words) {
    while (!words.empty()) {
      StringRef word = words.consume_front();
      const auto* option = llvm::find_if(kOptions, [&](const Option& known) { return matches(known, word); });
      if (option == std::end(kOptions)) {
        read_switch(word);
        continue;
      }
      word = word.drop_front(option->name.size());
      if (!word.consume_front("=") && word.empty() && !words.empty()) word = words.consume_front();
      for (const StringRef value : values_in(word, option->meaning)) read_value(*option, value.str());
    }
  }

  BuildFlags finish() && {
    sort_architectures(architectures_);
    if (!architectures_.empty()) flags_.architecture = architectures_.back();
    return std::move(flags_);
  }

 private:
  static bool matches(const Option& option, StringRef word) {
    const bool takes_joined = option.name.size() <= 2 || option.meaning == Meaning::Path;
    return word.consume_front(option.name) && (takes_joined || word.empty() || word.front() == '=');
  }

  /// nvcc takes lists, but a macro's value may hold commas too.
  llvm::SmallVector<StringRef> values_in(StringRef word, Meaning meaning) const {
    static const llvm::Regex kMacros("^[A-Za-z_0-9]+(=[^,\\(\"<]*)?(,[A-Za-z_][A-Za-z_0-9]*(=[^,\\(\"<]*)?)*$");
    const bool is_list =
        meaning == Meaning::Architecture || (is_nvcc_ && (meaning != Meaning::Macro || kMacros.match(word)));
    llvm::SmallVector<StringRef> values;
    word.split(values, ',', is_list ? -1 : 0, false);
    return values;
  }

  void read_switch(StringRef word) {
    if (word == "-nocudainc" || word == "-nogpuinc") flags_.includes_cuda_headers = false;
    if (word == "-fplugin-arg-oxide-check-cuda") flags_.checks_cuda = true;
    if (is_nvcc_ && (word == "-dc" || word == "--device-c")) flags_.language.emplace_back("-fgpu-rdc");
    static const llvm::Regex kLanguage(
        "^(-f(no-)?(gpu-rdc|(un)?signed-char|char8_t|ms-extensions|exceptions|rtti|(constexpr|template)-.*)|-stdlib=.*)"
        "$");
    if (!is_nvcc_ && kLanguage.match(word)) flags_.language.push_back(word.str());
  }

  void read_value(const Option& option, const std::string& value) {
    switch (option.meaning) {
      case Meaning::Path: {
        // A forced include is also looked for in the include folders.
        const bool is_here = option.clang_name != "-include" || fs::exists(folder_ / value);
        return append(flags_.includes, {option.clang_name.str(), is_here ? (folder_ / value).string() : value});
      }
      case Meaning::Macro:
        return flags_.language.push_back(option.clang_name.str() + value);
      case Meaning::Standard:
        return flags_.language.push_back("-std=" + value);
      case Meaning::Architecture:
        return read_architecture(value);
      case Meaning::OptionsFile:
        return read_options_file(folder_ / value);
      case Meaning::Relocatable:
        if (value == "true") flags_.language.emplace_back("-fgpu-rdc");
        return;
      case Meaning::Ignored:
        return;
    }
  }

  void read_architecture(StringRef value) {
    static const llvm::Regex kName("(sm|compute)_([0-9]+a?)");
    llvm::SmallVector<StringRef> parts;
    if (!kName.match(value, &parts)) return;
    try {
      architectures_.push_back(canonical_architecture(parts[2]));
    } catch (const std::runtime_error&) {
      if (const auto nearest = architecture_for("sm_" + parts[2].str())) architectures_.push_back(*nearest);
    }
  }

  void read_options_file(const fs::path& path) {
    if (++options_files_ > kMaxOptionsFiles) throw std::runtime_error("'" + path.string() + "' includes itself");
    llvm::BumpPtrAllocator memory;
    llvm::StringSaver saver(memory);
    llvm::SmallVector<const char*> words;
    llvm::cl::TokenizeGNUCommandLine(read_file(path), saver, words);
    read(CommandLine(words.begin(), words.end()));
  }

  fs::path folder_;
  bool is_nvcc_;
  BuildFlags flags_;
  std::vector<std::string> architectures_;
  unsigned options_files_ = 0;
};

/// It may stand behind ccache or its kin.
bool runs_nvcc(const CommandLine& command) {
  return llvm::any_of(llvm::ArrayRef(command).take_front(2),
                      [](const fs::path& word) { return word.stem() == "nvcc"; });
}

bool compiles_cuda(const clang::tooling::CompileCommand& entry) {
  const CommandLine& words = entry.CommandLine;
  const auto names_language = [](StringRef flag, StringRef value) { return flag == "-x" && value.starts_with("cu"); };
  return fs::path(entry.Filename).extension() == ".cu" || llvm::is_contained(words, "-xcuda") ||
         std::ranges::adjacent_find(words, names_language) != words.end();
}

}  // namespace

BuildFlags read_build_flags(const CommandLine& command, const fs::path& folder) {
  FlagReader reader(folder, runs_nvcc(command));
  reader.read(command);
  return std::move(reader).finish();
}

CompileDatabase::CompileDatabase(const fs::path& path) {
  const fs::path file = fs::is_directory(path) ? path / "compile_commands.json" : path;
  if (!fs::is_regular_file(file)) {
    throw std::runtime_error("there is no '" + file.string() +
                             "'; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  }
  std::string cause;
  database_ = clang::tooling::JSONCompilationDatabase::loadFromFile(file.string(), cause,
                                                                    clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!database_) throw std::runtime_error("'" + file.string() + "' is not a compile database: " + cause);
}

CompileDatabase::~CompileDatabase() = default;

std::vector<fs::path> CompileDatabase::cuda_files() const {
  std::vector<fs::path> files;
  for (const std::string& file : database_->getAllFiles()) {
    if (llvm::any_of(database_->getCompileCommands(file), compiles_cuda)) files.emplace_back(file);
  }
  std::ranges::sort(files);
  return files;
}

std::optional<BuildFlags> CompileDatabase::find(const fs::path& file) const {
  const auto entries = database_->getCompileCommands(fs::absolute(file).lexically_normal().string());
  if (entries.empty()) return std::nullopt;
  return read_build_flags(entries.front().CommandLine, entries.front().Directory);
}

}  // namespace oxide::cli
