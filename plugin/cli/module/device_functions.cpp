#include "cli/module/device_functions.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/Regex.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <set>
#include <stdexcept>

#include "cli/files.hpp"
#include "ir/operations.hpp"

namespace oxide::cli {
namespace {

bool is_system_call(llvm::StringRef name) {
  return llvm::is_contained({"vprintf", "malloc", "free", "__assertfail"}, name) || name.starts_with("__nvvm_");
}

std::vector<std::string> declared_in_ptx(llvm::StringRef ptx) {
  const llvm::Regex declaration(R"(^\.extern \.func +(\([^)]*\) +)?([^ (]+))");
  std::vector<std::string> names;
  llvm::SmallVector<llvm::StringRef> match;
  for (const llvm::StringRef line : llvm::split(ptx, '\n')) {
    if (line.starts_with(".extern") && declaration.match(line, &match)) names.push_back(match[2].str());
  }
  return names;
}

std::vector<std::string> declared_in_bitcode(const std::filesystem::path& file) {
  llvm::LLVMContext context;
  const auto module = read_bitcode(file, context);
  std::vector<std::string> names;
  for (const llvm::Function& function : *module) {
    if (function.isDeclaration() && !function.use_empty() && !function.isIntrinsic() && !ir::is_primitive(function)) {
      names.push_back(function.getName().str());
    }
  }
  return names;
}

}  // namespace

std::unique_ptr<llvm::Module> read_bitcode(const std::filesystem::path& file, llvm::LLVMContext& context) {
  const std::string bytes = read_file(file);
  auto module = llvm::parseBitcodeFile(llvm::MemoryBufferRef(bytes, "device code"), context);
  if (!module) throw std::runtime_error("cannot read Clang's output: " + llvm::toString(module.takeError()));
  return std::move(*module);
}

std::vector<std::string> undefined_functions(const std::filesystem::path& code) {
  const std::string content = read_file(code);
  const auto bytes = llvm::arrayRefFromStringRef(content);
  auto names = llvm::isBitcode(bytes.begin(), bytes.end()) ? declared_in_bitcode(code) : declared_in_ptx(content);
  llvm::erase_if(names, is_system_call);
  for (std::string& name : names) name = llvm::demangle(name);
  return names;
}

std::string gather_device_functions(const std::vector<std::filesystem::path>& files) {
  llvm::LLVMContext context;
  llvm::Module library("device functions", context);
  std::set<std::string> defined;
  for (const auto& file : files) {
    auto module = read_bitcode(file, context);
    llvm::removeFromUsedLists(*module, [](llvm::Constant*) { return true; });
    for (llvm::GlobalVariable& variable : module->globals()) {
      if (!variable.isDeclaration() && variable.hasExternalLinkage())
        variable.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
    for (llvm::Function& function : *module) {
      if (function.getCallingConv() == llvm::CallingConv::PTX_Kernel) {
        function.deleteBody();
        function.setComdat(nullptr);
      } else if (function.isStrongDefinitionForLinker() && !function.hasLocalLinkage() &&
                 !defined.insert(function.getName().str()).second) {
        throw std::runtime_error("two CUDA files define the device function '" + llvm::demangle(function.getName()) +
                                 "'");
      }
    }
    if (llvm::Linker::linkModules(library, std::move(module))) throw std::runtime_error("cannot link the CUDA files");
  }
  std::string bitcode;
  llvm::raw_string_ostream out(bitcode);
  llvm::WriteBitcodeToFile(library, out);
  return bitcode;
}

}  // namespace oxide::cli
