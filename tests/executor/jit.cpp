#include "jit.hpp"

#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/SourceMgr.h>

#include <stdexcept>

namespace oxide::test {

TemporaryFile::TemporaryFile(const std::string& text) {
  llvm::SmallString<128> path;
  int descriptor = 0;
  llvm::cantFail(llvm::errorCodeToError(llvm::sys::fs::createTemporaryFile("oxide-test", "", descriptor, path)));
  llvm::raw_fd_ostream(descriptor, true) << text;
  path_ = path.str();
}

frontend::Outcome run_device_pass(const std::filesystem::path& source, const std::vector<std::string>& flags) {
  std::vector<std::string> command{OXIDE_CLANG,
                                   "-xcuda",
                                   "-std=c++20",
                                   "-nocudainc",
                                   "--cuda-device-only",
                                   "--cuda-gpu-arch=sm_90a",
                                   "--cuda-feature=+ptx88",
                                   "-Wno-unknown-cuda-version",
                                   "-ferror-limit=0",
                                   "--cuda-path=" + std::string(OXIDE_CUDA_ROOT),
                                   "-I" + std::string(OXIDE_INCLUDE)};
  command.insert(command.end(), flags.begin(), flags.end());
  command.push_back(source);
  return frontend::compile(command);
}

JitModule::JitModule(const std::filesystem::path& source, lowering::cpu::Options options,
                     std::vector<std::string> flags) {
  const TemporaryFile bitcode;
  flags.insert(flags.end(), {"-O1", "-gline-tables-only", "-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o",
                             bitcode.path()});
  if (const frontend::Outcome outcome = run_device_pass(source, flags); outcome.status != frontend::Status::Success)
    throw std::runtime_error(outcome.log);

  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const std::unique_ptr<llvm::Module> module = llvm::parseIRFile(bitcode.path(), error, context);
  options.image_symbol = "image";
  lowering::cpu::retarget(*module, options);
  if (llvm::verifyModule(*module, &llvm::errs())) throw std::runtime_error("retargeting gave invalid IR");
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out(object);
  lowering::cpu::write_object(*module, !options.optimize, out);

  jit_ = llvm::cantFail(llvm::orc::LLJITBuilder().create());
  llvm::cantFail(jit_->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)));
  image_ = llvm::cantFail(jit_->lookup(options.image_symbol)).toPtr<const cpu::Image*>();
}

JitModule::~JitModule() = default;

}  // namespace oxide::test
