// Device functions that one CUDA file declares and another defines.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace oxide::cli {

std::unique_ptr<llvm::Module> read_bitcode(const std::filesystem::path& file, llvm::LLVMContext& context);

/// The functions that this PTX or device bitcode calls, and that neither it nor the driver defines. Demangled.
std::vector<std::string> undefined_functions(const std::filesystem::path& code);

/// Links device bitcode into one library, which has the files' functions but not their kernels.
std::string gather_device_functions(const std::vector<std::filesystem::path>& files);

}  // namespace oxide::cli
